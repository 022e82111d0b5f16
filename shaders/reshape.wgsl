// Copies the source's values, in order, into rows of another length.

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = min(id.y * shape.cols + columnsOf(id.x), vec4u(live(shape.rows) * shape.cols - 1u));
  let cols = live(shape.inner);
  let at = index / cols * 4u * quads(cols) + index % cols;
  store(id.y, id.x, vec4f(source[at.x], source[at.y], source[at.z], source[at.w]));
}
