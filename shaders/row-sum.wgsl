// Sums each row of the source. A workgroup takes a row, and each lane every LANES-th quad of it.

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let end = quads(live(shape.inner));
  var partial = vec4f(0.0);
  for (var quad = lane; quad < end; quad += LANES) { partial += source[group.x * end + quad]; }
  let sum = sumOfLanes(lane, vec2f(total(partial))).x;
  if (lane == 0u) { store(group.x, 0u, vec4f(sum)); }
}
