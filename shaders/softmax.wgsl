// The softmax of each row. A workgroup takes a row, and each lane every LANES-th quad of it.

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let end = quads(shape.cols);
  let start = group.x * end;

  var best = Best(LOWEST, 0u);
  for (var quad = lane; quad < end; quad += LANES) { best = better(best, bestOfQuad(scores[start + quad], quad)); }
  let top = bestOfLanes(lane, best).value;

  var partial = 0.0;
  for (var quad = lane; quad < end; quad += LANES) { partial += sumOfExponentials(scores[start + quad], top, quad); }
  let sum = sumOfLanes(lane, vec2f(partial)).x;

  for (var quad = lane; quad < end; quad += LANES) {
    let shares = select(vec4f(sum), exponentials(scores[start + quad], top, quad) / sum, isFinite(vec4f(sum)));
    put(start + quad, select(vec4f(0.0), shares, inside(group.x, quad)));
  }
}
