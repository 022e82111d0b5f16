// Depthwise convolution; or, for column-sum.wgsl, the terms of its weights' gradient.

fn tap(row: u32, quad: u32, place: Place, offset: i32) -> vec4f {
  let within = u32(place.time + offset) < u32(place.length);
  return select(ZERO, source[u32(i32(row) + select(0, offset, within)) * quads(shape.cols) + quad], within);
}

{{^tapped}}
fn valueOf(row: u32, quad: u32) -> vec4f {
  let place = placeOf(row);
  var sum = ZERO;
  {{#each}}
  sum += weights[{{j}}u * quads(shape.cols) + quad] * tap(row, quad, place, {{offset}});
  {{/each}}
  return sum;
}
{{/tapped}}

{{#tapped}}
fn term(row: u32, quad: u32, j: u32) -> vec4f {
  return gradient[row * quads(shape.cols) + quad] * tap(row, quad, placeOf(row), OFFSETS[j]);
}
{{/tapped}}
