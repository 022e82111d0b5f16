// The gemm's arithmetic where a worker is a subgroup, whose tile is a grid of subgroup matrices.
// Offsets and strides count the elements of the array, which are quads.

const M = {{matrices.M}}u;
const N = {{matrices.N}}u;
const K = {{matrices.K}}u;
const WORKERS = GROUP.x * GROUP.y;
const ACROSS = 4u * TILE.x / N;
const DOWN = 4u * TILE.y / M;
const QUADS = M * N / 4u;

alias Matrix_a = subgroup_matrix_left<{{slabType}}, K, M>;
alias Matrix_b = subgroup_matrix_right<{{slabType}}, N, K>;
alias Sums = array<array<subgroup_matrix_result<f32, N, M>, ACROSS>, DOWN>;

var<workgroup> handed: array<vec4f, WORKERS * QUADS>;

{{#factors}}
// A slab keeps the factor's own orientation. Two spare quads spread its rows over the banks, 16 bytes aligned.
const PITCH_{{name}} = {{#alongRows}}DEPTH{{/alongRows}}{{^alongRows}}SPAN.{{axis}}{{/alongRows}} + 2u;
var<workgroup> slab_{{name}}: array<vec4<{{slabType}}>, 4u * {{#alongRows}}SPAN.{{axis}}{{/alongRows}}{{^alongRows}}DEPTH{{/alongRows}} * PITCH_{{name}}>;

fn slot_{{name}}(at: vec3u) -> u32 {
  {{#alongRows}}return (4u * at.x + at.z) * PITCH_{{name}} + at.y;{{/alongRows}}
  {{^alongRows}}return (4u * at.y + at.z) * PITCH_{{name}} + at.x;{{/alongRows}}
}

fn stash_{{name}}(at: vec3u, x: vec4<{{slabType}}>) { slab_{{name}}[slot_{{name}}(at)] = x; }

fn matrix_{{name}}(outer: u32, k: u32) -> Matrix_{{name}} {
  return subgroupMatrixLoad<Matrix_{{name}}, {{#transposed}}col_major{{/transposed}}{{^transposed}}row_major{{/transposed}}>(
    &slab_{{name}}, slot_{{name}}(vec3u(outer, k, 0u)), PITCH_{{name}});
}
{{/factors}}

fn multiply(c: ptr<function, Sums>, place: vec2u) {
  let own = place * TILE;
  for (var k = 0u; k < DEPTH; k += K / 4u) {
    {{#cols}}let b{{j}} = matrix_b(own.x + {{j}}u * N / 4u, k);{{/cols}}
    {{#rows}}
    let a{{i}} = matrix_a(own.y + {{i}}u * M / 4u, k);
    {{#cols}}(*c)[{{i}}][{{j}}] = subgroupMatrixMultiplyAccumulate(a{{i}}, b{{j}}, (*c)[{{i}}][{{j}}]);{{/cols}}
    {{/rows}}
  }
}

// A matrix's values can be reached only through memory. Each worker hands over one matrix at a time.
fn finish(c: ptr<function, Sums>, invocation: u32, worker: u32, corner: vec2u, part: u32) {
  for (var n = 0u; n < ACROSS * DOWN; n++) {
    // The workgroup is sized for the largest subgroups. If they are smaller, there are workers to spare.
    if (worker < WORKERS) {
      {{#rows}}{{#cols}}
      if (n == {{i}}u * ACROSS + {{j}}u) { subgroupMatrixStore<row_major>(&handed, worker * QUADS, (*c)[{{i}}][{{j}}], N / 4u); }
      {{/cols}}{{/rows}}
    }
    workgroupBarrier();
    for (var i = invocation; i < WORKERS * QUADS; i += INVOCATIONS) {
      let tile = corner + placeOf(i / QUADS) * TILE;
      let row = 4u * tile.y + n / ACROSS * M + i % QUADS / (N / 4u);
      storeSum(part, row, tile.x + n % ACROSS * N / 4u + i % (N / 4u), handed[i]);
    }
    workgroupBarrier();
  }
}
