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

// From a block to the next along the summed dimension.
fn advance_{{name}}() -> u32 { return {{#alongRows}}1u{{/alongRows}}{{^alongRows}}4u * stride_{{name}}(){{/alongRows}}; }

// The first quad at place `outer` along the other. Past the edge it repeats the last, whose products are never stored.
fn start_{{name}}(outer: u32) -> u32 {
  return min(outer, quads({{{extent}}}) - 1u){{#alongRows}} * 4u * stride_{{name}}(){{/alongRows}};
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
  {{#staged}}addSlabs(&sums, invocation, worker, corner, first, end);{{/staged}}
  {{^staged}}multiply(&sums, worker, corner, first, end);{{/staged}}
  finish(&sums, invocation, worker, corner, group.z);
}

fn placeOf(worker: u32) -> vec2u { return vec2u(worker % GROUP.x, worker / GROUP.x % GROUP.y); }
