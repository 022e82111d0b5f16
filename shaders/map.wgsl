// Applies the stages to each value of the source.

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= quads(shape.cols)) { return; }
  store(id.y, id.x, source[id.y * quads(shape.cols) + id.x]);
}
