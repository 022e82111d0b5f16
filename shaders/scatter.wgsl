// Makes a frame's targets dense. A workgroup takes a row, and each lane owns every LANES-th quad of it.

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let start = group.x * quads(shape.cols);
  for (var quad = lane; quad < quads(shape.cols); quad += LANES) { put(start + quad, vec4f(0.0)); }
  if (group.x >= frames()) { return; }

  let example = examples[params.cursor + group.x];
  for (var i = example.y; i < example.y + example.z; i++) {
    let column = u32(source[i].x);
    let quad = column / 4u;
    if (quad % LANES == lane && column < shape.cols) {
      put(start + quad, out[start + quad] + select(vec4f(0.0), vec4f(source[i].y), columnsOf(quad) == vec4u(column)));
    }
  }
}
