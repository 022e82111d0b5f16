// Layer norm, or its gradient. A workgroup takes several rows, and neighbouring invocations share each row's quads.

const SHARERS = {{sharers}}u;

var<workgroup> partials: array<array<vec2f, SHARERS>, LANES / SHARERS>;

fn total(x: vec4f) -> f32 { return x.x + x.y + x.z + x.w; }

fn meanOfRow(local: vec3u, partial: vec2f) -> vec2f {
  {{^shared}}let sum = partial;{{/shared}}
  {{#shared}}
  partials[local.y][local.x] = partial;
  workgroupBarrier();
  var sum = vec2f(0.0);
  for (var i = 0u; i < SHARERS; i++) { sum += partials[local.y][i]; }
  workgroupBarrier();
  {{/shared}}
  return sum / f32(shape.cols);
}

@compute @workgroup_size(SHARERS, LANES / SHARERS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let row = group.x * (LANES / SHARERS) + local.y;
  let end = quads(shape.cols);
  let start = min(row, live(shape.rows) - 1u) * end;

  // Beside each of the source's two moments goes one of the gradient's.
  var partial = vec2f(0.0);
  for (var quad = local.x; quad < end; quad += SHARERS) {
    partial.x += total(source[start + quad]);
    {{#backward}}partial.y += dot(gradient[start + quad], gain[quad]);{{/backward}}
  }
  let means = meanOfRow(local, partial);

  partial = vec2f(0.0);
  for (var quad = local.x; quad < end; quad += SHARERS) {
    let x = select(ZERO, source[start + quad] - means.x, inside(0u, quad));
    partial.x += dot(x, x);
    {{#backward}}partial.y += dot(gradient[start + quad] * gain[quad], x);{{/backward}}
  }
  let moments = meanOfRow(local, partial);
  let factor = 1.0 / sqrt(moments.x + {{epsilon}});

  for (var quad = local.x; quad < end; quad += SHARERS) {
    let x = (source[start + quad] - means.x) * factor;
    {{^backward}}store(row, quad, x);{{/backward}}
    {{#backward}}store(row, quad, (gradient[start + quad] * gain[quad] - means.y - x * moments.y * factor) * factor);{{/backward}}
  }
}
