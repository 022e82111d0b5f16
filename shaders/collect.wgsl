// Takes from a frame's dense row the values that its entries name. A workgroup takes a row.

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  if (group.x >= frames()) { return; }
  let example = examples[params.cursor + group.x];
  let start = group.x * u32(shape.inner);
  for (var i = example.y + i32(lane); i < example.y + example.z; i += i32(LANES)) {
    out[i] = source[start + u32(entries[i].x)];
  }
}
