// Softmax, cross entropy and its gradient. A workgroup takes a row, and each lane every LANES-th quad of it.

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let row = group.x;
  let end = quads(shape.cols);
  let start = row * end;

  var top = Best(LOWEST, shape.cols);
  var wanted = top;
  for (var quad = lane; quad < end; quad += LANES) {
    top = better(top, bestOfQuad(scores[start + quad], quad));
    wanted = better(wanted, bestOfQuad(targets[start + quad], quad));
  }
  top = bestOfLanes(lane, top);
  wanted = bestOfLanes(lane, wanted);

  var partial = vec2f(0.0);
  for (var quad = lane; quad < end; quad += LANES) {
    partial += vec2f(sumOfExponentials(scores[start + quad], top.value, quad), total(targets[start + quad]));
  }
  let sums = sumOfLanes(lane, partial);
  let sum = sums.x;
  let weight = sums.y;

  var loss = 0.0;
  for (var quad = lane; quad < end; quad += LANES) {
    let x = scores[start + quad];
    let t = targets[start + quad];
    loss -= dot(t, max(x - top.value - log(sum), vec4f(LOG_FLOOR)));
    put(start + quad, select(vec4f(0.0), exponentials(x, top.value, quad) * (weight / sum) - t, inside(row, quad)));
  }
  loss = sumOfLanes(lane, vec2f(loss)).x;

  if (lane > 0u || row >= frames()) { return; }
  let at = 3u * (params.cursor + row);
  results[at] = select(sum, loss, isFinite(vec4f(sum)).x);
  results[at + 1u] = select(0.0, weight, top.column == wanted.column);
  results[at + 2u] = weight;
}
