// out = A·B, with either factor transposed. Sizes here count 4×4 blocks, and a block's quads are its rows.
//
// A workgroup is a GROUP of workers, each of which keeps a TILE of the result in registers. A worker is an
// invocation (gemm-blocks.wgsl) or a subgroup (gemm-matrices.wgsl): each gives `Sums`, `multiply` and `finish`.
// With `staged`, the factors pass through workgroup memory (gemm-slabs.wgsl).
//
// The summed dimension may be cut into parts, one to a layer of workgroups. Each stores its own sums, and
// map.wgsl adds those in order, so the result does not depend on which finishes first.

const GROUP = vec2u({{group.cols}}u, {{group.rows}}u);
const TILE = vec2u({{tile.cols}}u, {{tile.rows}}u);
const SPAN = GROUP * TILE;
const DEPTH = {{depth}}u;
const INVOCATIONS = {{invocations}}u;

{{#factors}}
fn stride_{{name}}() -> u32 { return quads({{#alongRows}}live(shape.inner){{/alongRows}}{{^alongRows}}{{{extent}}}{{/alongRows}}); }

// The first quad of the block at place `k` along the summed dimension and `outer` along the other. Past the edge
// it repeats the last block, whose products are never stored.
fn start_{{name}}(outer: u32, k: u32) -> u32 {
  let within = min(outer, quads({{{extent}}}) - 1u);
  return {{#alongRows}}4u * within * stride_{{name}}() + k{{/alongRows}}{{^alongRows}}4u * k * stride_{{name}}() + within{{/alongRows}};
}
{{/factors}}

fn storeSum(part: u32, row: u32, quad: u32, sum: vec4f) {
  storeInPart(part, row, quad, sum{{#scaled}} * ldexp(1.0, -scaleExponent()){{/scaled}});
}

@compute @workgroup_size(INVOCATIONS)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_index) invocation: u32,
  {{#matrices}}@builtin(subgroup_id) subgroup: u32,{{/matrices}}
) {
  let worker = {{#matrices}}subgroup{{/matrices}}{{^matrices}}invocation{{/matrices}};
  let corner = group.xy * SPAN;
  let depth = quads(live(shape.inner));
  let share = DEPTH * ((depth - 1u) / (DEPTH * shape.parts) + 1u);
  let first = group.z * share;
  let end = min(first + share, depth);

  var sums: Sums;
  {{#staged}}
  fetch(invocation, corner, first, end);
  for (var k = first; k < end; k += DEPTH) {
    stash(invocation);
    workgroupBarrier();
    // The next slabs are on their way while these are multiplied.
    fetch(invocation, corner, k + DEPTH, end);
    multiply(&sums, worker, vec2u(0u), 0u, DEPTH);
    workgroupBarrier();
  }
  {{/staged}}
  {{^staged}}
  multiply(&sums, worker, corner, first, end);
  {{/staged}}
  finish(&sums, invocation, worker, corner, group.z);
}

fn placeOf(worker: u32) -> vec2u { return vec2u(worker % GROUP.x, worker / GROUP.x % GROUP.y); }
