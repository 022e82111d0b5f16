// Sums `term` over the source's rows. A workgroup takes 4 quads, and shares the rows out among BANDS invocations each.

const BANDS = max(LANES / 4u, 1u);

var<workgroup> sums: array<array<vec4f, 4>, BANDS>;

{{^tapped}}
fn term(row: u32, quad: u32, outRow: u32) -> vec4f { return source[row * quads(shape.cols) + quad]; }
{{/tapped}}

@compute @workgroup_size(4, BANDS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let quad = min(id.x, quads(shape.cols) - 1u);
  let rows = live(shape.inner);
  var sum = vec4f(0.0);
  var row = local.y;
  // A GPU waits for memory once for all the terms of a turn. They are still added in the order of their rows.
  for (; row + {{ahead.length}}u * BANDS < rows + BANDS; row += {{ahead.length}}u * BANDS) {
    {{#ahead}}
    let term{{.}} = term(row + {{.}}u * BANDS, quad, id.z);
    {{/ahead}}
    {{#ahead}}
    sum += term{{.}};
    {{/ahead}}
  }
  for (; row < rows; row += BANDS) { sum += term(row, quad, id.z); }

  {{^software}}
  sums[local.y][local.x] = sum;
  workgroupBarrier();
  if (local.y > 0u) { return; }
  for (var band = 1u; band < BANDS; band++) { sum += sums[band][local.x]; }
  {{/software}}
  {{#divides}}sum /= f32(max(i32(rows) - {{lessRows}}, 1));{{/divides}}
  store(id.z, id.x, sum);
}
