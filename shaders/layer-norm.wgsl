// Layer norm, or its gradient. A workgroup takes a row, and each lane every LANES-th quad of it.

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let end = quads(shape.cols);
  let start = group.x * end;

  // Beside each of the source's two moments goes one of the gradient's.
  var partial = vec2f(0.0);
  for (var quad = lane; quad < end; quad += LANES) {
    partial.x += total(source[start + quad]);
    {{#backward}}partial.y += dot(gradient[start + quad], gain[quad]);{{/backward}}
  }
  let means = sumOfLanes(lane, partial) / f32(shape.cols);

  partial = vec2f(0.0);
  for (var quad = lane; quad < end; quad += LANES) {
    let x = select(ZERO, source[start + quad] - means.x, inside(0u, quad));
    partial.x += dot(x, x);
    {{#backward}}partial.y += dot(gradient[start + quad] * gain[quad], x);{{/backward}}
  }
  let moments = sumOfLanes(lane, partial) / f32(shape.cols);
  let factor = 1.0 / sqrt(moments.x + {{epsilon}});

  for (var quad = lane; quad < end; quad += LANES) {
    let x = (source[start + quad] - means.x) * factor;
    {{^backward}}store(group.x, quad, x);{{/backward}}
    {{#backward}}store(group.x, quad, (gradient[start + quad] * gain[quad] - means.y - x * moments.y * factor) * factor);{{/backward}}
  }
}
