// Rotary positions. A quad is two pairs, and a quad of `angles` their cosines and sines.

const HEAD = {{headQuads}}u;

fn valueOf(row: u32, quad: u32) -> vec4f {
  let x = source[row * quads(shape.cols) + quad];
  if (3u * quad >= 2u * quads(shape.cols)) { return x; }
  let angle = angles[u32(placeOf(row).time) * HEAD + quad % HEAD];
  return x * angle.xxzz {{#inverse}}-{{/inverse}}{{^inverse}}+{{/inverse}} x.yxwz * angle.yyww * vec4f(-1.0, 1.0, -1.0, 1.0);
}
