// Enters each frame's loss in a result table.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= params.frames) { return; }
  let at = 3u * (params.cursor + id.x);
  out[at] = source[id.x].x;
  out[at + 1u] = 0.0;
  out[at + 2u] = 1.0;
}
