// Gives each row the sum of the places to which unfolding would copy it.

const STRIDE = {{stride}};

fn quadFrom(row: u32, column: u32) -> vec4f {
  let start = row * quads(TAPS * shape.cols);
  {{#aligned}}return source[start + column / 4u];{{/aligned}}
  {{^aligned}}
  let at = min(column + columnsOf(0u), vec4u(TAPS * shape.cols - 1u));
  let quad = start + at / 4u;
  return vec4f(source[quad.x][at.x % 4u], source[quad.y][at.y % 4u], source[quad.z][at.z % 4u], source[quad.w][at.w % 4u]);
  {{/aligned}}
}

fn valueOf(row: u32, quad: u32) -> vec4f {
  let place = placeOf(row);
  let segment = segmentOf(place.segment);
  var sum = ZERO;
  for (var j = 0u; j < TAPS; j++) {
    let centre = place.time - OFFSETS[j];
    // An end row that is repeated also stands for every row beyond it.
    let first = select((max(centre, 0) + STRIDE - 1) / STRIDE, 0, {{repeats}} && place.time == 0);
    let end = select(max(centre + STRIDE, 0) / STRIDE, segment.length, {{repeats}} && place.time == place.length - 1);
    for (var t = first; t < min(end, segment.length); t++) { sum += quadFrom(u32(segment.first + t), j * shape.cols + 4u * quad); }
  }
  return sum;
}
