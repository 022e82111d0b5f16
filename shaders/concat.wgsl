// Two tensors side by side. The first is `inner` wide.

fn valueAt(row: u32, column: u32) -> f32 {
  let width = u32(shape.inner);
  if (column < width) { return source[row * quads(width) + column / 4u][column % 4u]; }
  let own = min(column, shape.cols - 1u) - width;
  return second[row * quads(shape.cols - width) + own / 4u][own % 4u];
}

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= quads(shape.cols)) { return; }
  {{#aligned}}
  let split = quads(u32(shape.inner));
  var x: vec4f;
  if (id.x < split) { x = source[id.y * split + id.x]; } else { x = second[id.y * (quads(shape.cols) - split) + id.x - split]; }
  {{/aligned}}
  {{^aligned}}
  let at = columnsOf(id.x);
  let x = vec4f(valueAt(id.y, at.x), valueAt(id.y, at.y), valueAt(id.y, at.z), valueAt(id.y, at.w));
  {{/aligned}}
  store(id.y, id.x, x);
}
