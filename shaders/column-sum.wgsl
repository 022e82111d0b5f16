// Sums `term` over the source's rows. A workgroup takes 4 quads, and shares the rows out among BANDS invocations each.

const BANDS = max(LANES / 4u, 1u);

var<workgroup> sums: array<array<vec4f, 4>, BANDS>;

{{^tapped}}
fn term(row: u32, quad: u32, outRow: u32) -> vec4f { return source[row * quads(shape.cols) + quad]; }
{{/tapped}}

@compute @workgroup_size(4, BANDS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let stride = quads(shape.cols);
  var sum = vec4f(0.0);
  for (var row = local.y; row < live(shape.inner); row += BANDS) { sum += term(row, min(id.x, stride - 1u), id.z); }
  sums[local.y][local.x] = sum;
  workgroupBarrier();

  if (local.y > 0u) { return; }
  for (var band = 1u; band < BANDS; band++) { sum += sums[band][local.x]; }
  {{#divides}}sum /= f32(max(i32(live(shape.inner)) - {{lessRows}}, 1));{{/divides}}
  store(id.z, id.x, sum);
}
