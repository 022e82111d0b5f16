// Reduces each run of rows to one.

fn valueOf(row: u32, quad: u32) -> vec4f {
  let place = placeOf(row);
  let segment = segmentOf(place.segment);
  let start = place.time * {{window}};
  let count = u32(min({{window}}, segment.length - start));
  let at = u32(segment.first + start) * quads(shape.cols) + quad;
  var x = source[at];
  for (var i = 1u; i < count; i++) {
    let next = source[at + i * quads(shape.cols)];
    x = {{#max}}max(x, next){{/max}}{{^max}}x + next{{/max}};
  }
  return x{{#mean}} / f32(count){{/mean}};
}
