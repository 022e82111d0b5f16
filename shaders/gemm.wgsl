// out = A·B, with either factor transposed, in 4×4 blocks. A block's vectors are its rows.
//
// An invocation keeps TILE blocks of the result in registers. They lie GROUP blocks apart, so that
// neighbouring invocations touch neighbouring memory. With `staged`, the workgroup first brings a slab of
// each factor into workgroup memory; without, each invocation reads its own operands. With `quad`,
// the workgroup is four invocations side by side, which need the same blocks of A and read a row of each apiece.

const GROUP = vec2u({{group.cols}}u, {{group.rows}}u);
const TILE = vec2u({{tile.cols}}u, {{tile.rows}}u);

{{#quad}}
var<private> quadLane: u32;
{{/quad}}

{{#factors}}
// The block at place `k` along the summed dimension and `outer` along the other. Past the edge it repeats the
// last one, whose products are never stored.
fn load_{{name}}(outer: u32, k: u32) -> mat4x4f {
  let extent = quads({{{extent}}});
  {{#alongRows}}
  let stride = quads(live(shape.inner));
  let at = 4u * min(outer, extent - 1u) * stride + k;
  {{/alongRows}}
  {{^alongRows}}
  let stride = extent;
  let at = 4u * k * stride + min(outer, extent - 1u);
  {{/alongRows}}
  {{#shared}}
  let own = {{name}}[at + quadLane * stride];
  let block = mat4x4f(quadBroadcast(own, 0), quadBroadcast(own, 1), quadBroadcast(own, 2), quadBroadcast(own, 3));
  {{/shared}}
  {{^shared}}
  let block = mat4x4f({{name}}[at], {{name}}[at + stride], {{name}}[at + 2u * stride], {{name}}[at + 3u * stride]);
  {{/shared}}
  return {{#transposed}}transpose{{/transposed}}(block);
}

{{#staged}}
const SPAN_{{name}} = GROUP.{{axis}} * TILE.{{axis}};
// By place in the slab, row of the block, and block: that order spreads a workgroup's reads over the banks.
var<workgroup> slab_{{name}}: array<array<array<vec4f, SPAN_{{name}}>, 4>, {{depth}}>;

fn stage_{{name}}(invocation: u32, firstOuter: u32, firstK: u32) {
  for (var i = invocation; i < SPAN_{{name}} * {{depth}}u; i += GROUP.x * GROUP.y) {
    // Consecutive invocations follow the order in memory.
    let outer = {{#alongRows}}i / {{depth}}u{{/alongRows}}{{^alongRows}}i % SPAN_{{name}}{{/alongRows}};
    let k = {{#alongRows}}i % {{depth}}u{{/alongRows}}{{^alongRows}}i / SPAN_{{name}}{{/alongRows}};
    var block = mat4x4f();
    if (firstK + k < quads(live(shape.inner))) { block = load_{{name}}(firstOuter + outer, firstK + k); }
    for (var r = 0u; r < 4u; r++) { slab_{{name}}[k][r][outer] = block[r]; }
  }
}

fn staged_{{name}}(outer: u32, k: u32) -> mat4x4f {
  return mat4x4f(slab_{{name}}[k][0][outer], slab_{{name}}[k][1][outer], slab_{{name}}[k][2][outer], slab_{{name}}[k][3][outer]);
}
{{/staged}}
{{/factors}}

// A GPU turns the chain into four multiply-adds. SwiftShader spills far less with the matrix product.
fn addRow(c: vec4f, x: vec4f, y: mat4x4f) -> vec4f {
  {{#staged}}return c + x.x * y[0] + x.y * y[1] + x.z * y[2] + x.w * y[3];{{/staged}}
  {{^staged}}return c + y * x;{{/staged}}
}

fn addProduct(c: mat4x4f, x: mat4x4f, y: mat4x4f) -> mat4x4f {
  return mat4x4f(addRow(c[0], x[0], y), addRow(c[1], x[1], y), addRow(c[2], x[2], y), addRow(c[3], x[3], y));
}

@compute @workgroup_size(GROUP.x, GROUP.y)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_id) local: vec3u,
  @builtin(local_invocation_index) invocation: u32,
  {{#quad}}@builtin(subgroup_invocation_id) lane: u32,{{/quad}}
) {
  {{#quad}}quadLane = lane % 4u;{{/quad}}
  let corner = group.xy * GROUP * TILE;
  let first = corner + local.xy;
  {{#rows}}{{#cols}}var c{{i}}_{{j}} = mat4x4f();{{/cols}}{{/rows}}

  let depth = quads(live(shape.inner));
  {{#staged}}
  for (var slab = 0u; slab < depth; slab += {{depth}}u) {
    stage_a(invocation, corner.y, slab);
    stage_b(invocation, corner.x, slab);
    workgroupBarrier();
    for (var k = 0u; k < {{depth}}u; k++) {
      {{#cols}}let b{{j}} = staged_b(local.x + {{j}}u * GROUP.x, k);{{/cols}}
      {{#rows}}
      let a{{i}} = staged_a(local.y + {{i}}u * GROUP.y, k);
      {{#cols}}c{{i}}_{{j}} = addProduct(c{{i}}_{{j}}, a{{i}}, b{{j}});{{/cols}}
      {{/rows}}
    }
    workgroupBarrier();
  }
  {{/staged}}
  {{^staged}}
  for (var k = 0u; k < depth; k++) {
    {{#cols}}let b{{j}} = load_b(first.x + {{j}}u * GROUP.x, k);{{/cols}}
    {{#rows}}
    let a{{i}} = load_a(first.y + {{i}}u * GROUP.y, k);
    {{#cols}}c{{i}}_{{j}} = addProduct(c{{i}}_{{j}}, a{{i}}, b{{j}});{{/cols}}
    {{/rows}}
  }
  {{/staged}}

  // A loop, so that the stages are compiled once and not for every row of every block.
  var results = array({{#rows}}{{#cols}}c{{i}}_{{j}}, {{/cols}}{{/rows}});
  for (var n = 0u; n < 4u * TILE.x * TILE.y; n++) {
    let block = n / 4u;
    let at = first + vec2u(block % TILE.x, block / TILE.x) * GROUP;
    store(4u * at.y + n % 4u, at.x, results[block][n % 4u]);
  }
}
