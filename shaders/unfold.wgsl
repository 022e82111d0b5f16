// Sets each row's taps side by side. The source is `inner` wide.

// The quad that holds a column of the output.
fn quadFor(place: Place, column: u32) -> vec4f {
  let width = u32(shape.inner);
  let segment = segmentOf(place.segment);
  let wanted = place.time * {{stride}} + OFFSETS[min(column / width, TAPS - 1u)];
  let time = clamp(wanted, 0, segment.length - 1);
  let x = source[u32(segment.first + time) * quads(width) + column % width / 4u];
  return select(ZERO, x, {{repeats}} || time == wanted);
}

fn valueOf(row: u32, quad: u32) -> vec4f {
  let place = placeOf(row);
  {{#aligned}}return quadFor(place, 4u * quad);{{/aligned}}
  {{^aligned}}
  let at = columnsOf(quad);
  let part = at % u32(shape.inner) % 4u;
  return vec4f(quadFor(place, at.x)[part.x], quadFor(place, at.y)[part.y], quadFor(place, at.z)[part.z], quadFor(place, at.w)[part.w]);
  {{/aligned}}
}
