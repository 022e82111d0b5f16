// Enters each frame's loss and weight in a result table.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= frames()) { return; }
  let at = 3u * (params.cursor + id.x);
  out[at] = source[id.x].x;
  out[at + 1u] = 0.0;
  out[at + 2u] = source[id.x].y;
}
