// Makes the f16 copy of a tensor whose own writer could not.

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= quads(shape.cols)) { return; }
  let at = id.y * quads(shape.cols) + id.x;
  copy[at] = toHalf(source[at]);
}
