// The gemm's arithmetic where a worker is one invocation. Its blocks lie GROUP apart, so that neighbouring
// invocations touch neighbouring memory.

// With quads, four invocations side by side need the same blocks of A. Each reads one row and gets the others by
// swapping, so that its row r is the block's row r ^ lane. Either its sums or its rows of B follow that order.
fn lane(worker: u32) -> u32 { return worker % 4u; }

alias Sums = array<array<mat4x4f, TILE.x>, TILE.y>;

{{#factors}}
{{#staged}}
// Blocks side by side spread a workgroup's reads over the banks, and the spare quad spreads its writes. Compilers clamp
// every index that they cannot bound, so all but one are constants.
struct Layer_{{name}} { rows: array<array<vec4f, SPAN.{{axis}}>, 4>, spare: vec4f }
var<workgroup> slab_{{name}}: array<Layer_{{name}}, DEPTH>;

fn stash_{{name}}(at: vec3u, x: vec4f) { slab_{{name}}[at.y].rows[at.z][at.x] = x; }

fn block_{{name}}(outer: u32, k: u32) -> mat4x4f {
  let block = mat4x4f({{#four}}slab_{{name}}[k].rows[{{.}}][outer], {{/four}});
{{/staged}}
{{^staged}}
fn block_{{name}}(worker: u32, start: u32, k: u32) -> mat4x4f {
  // A GPU works out once for all invocations what is the same for them all, so that is summed first.
  let along = k * advance_{{name}}();
  let stride = stride_{{name}}();
  {{#shared}}
  let own = vec4f({{name}}[start + (along + lane(worker) * stride)]);
  let block = mat4x4f(own, quadSwapX(own), quadSwapY(own), quadSwapDiagonal(own));
  {{/shared}}
  {{^shared}}
  let block = mat4x4f({{#four}}vec4f({{name}}[start + (along + ({{.}}u{{#swapsK}} ^ lane(worker){{/swapsK}}) * stride)]), {{/four}});
  {{/shared}}
{{/staged}}
  return {{#transposed}}transpose{{/transposed}}(block);
}
{{/factors}}

// A GPU turns the chain into four multiply-adds. SwiftShader spills far less with dot products.
fn addRow(c: vec4f, x: vec4f, y: mat4x4f) -> vec4f {
  {{^software}}return c + x.x * y[0] + x.y * y[1] + x.z * y[2] + x.w * y[3];{{/software}}
  {{#software}}return c + x * transpose(y);{{/software}}
}

fn addProduct(c: mat4x4f, x: mat4x4f, y: mat4x4f) -> mat4x4f {
  return mat4x4f({{#four}}addRow(c[{{.}}], x[{{.}}], y), {{/four}});
}

{{#staged}}
fn multiply(c: ptr<function, Sums>, own: vec2u) {
  {{#layers}}
  {
    {{#cols}}let b{{j}} = block_b(own.x + {{j}}u * GROUP.x, {{k}}u);{{/cols}}
    {{#rows}}
    let a{{i}} = block_a(own.y + {{i}}u * GROUP.y, {{k}}u);
    {{#cols}}(*c)[{{i}}][{{j}}] = addProduct((*c)[{{i}}][{{j}}], a{{i}}, b{{j}});{{/cols}}
    {{/rows}}
  }
  {{/layers}}
}
{{/staged}}

{{^staged}}
fn multiply(c: ptr<function, Sums>, worker: u32, corner: vec2u, first: u32, end: u32) {
  let own = corner + placeOf(worker);
  {{#rows}}let ofA{{i}} = start_a(own.y + {{i}}u * GROUP.y);{{/rows}}
  {{#cols}}let ofB{{j}} = start_b(own.x + {{j}}u * GROUP.x);{{/cols}}
  for (var turn = first; turn < end; turn += {{layers.length}}u) {
    {{#layers}}
    {
      // A block that only fills up the last turn has the weight 0.
      let k = min(turn + {{k}}u, end - 1u);
      let weight = {{#k}}f32(turn + {{k}}u < end){{/k}}{{^k}}1.0{{/k}};
      {{#cols}}let b{{j}} = weight * block_b(worker, ofB{{j}}, k);{{/cols}}
      {{#rows}}
      let a{{i}} = block_a(worker, ofA{{i}}, k);
      {{#cols}}(*c)[{{i}}][{{j}}] = addProduct((*c)[{{i}}][{{j}}], a{{i}}, b{{j}});{{/cols}}
      {{/rows}}
    }
    {{/layers}}
  }
}
{{/staged}}

// A loop, so that the epilogue is compiled once. It indexes a copy, so that the sums themselves stay in registers.
fn finish(c: ptr<function, Sums>, invocation: u32, worker: u32, corner: vec2u, part: u32) {
  var sums = array({{#rows}}{{#cols}}(*c)[{{i}}][{{j}}], {{/cols}}{{/rows}});
  for (var n = 0u; n < 4u * TILE.x * TILE.y; n++) {
    let block = n / 4u;
    let at = corner + placeOf(worker) + vec2u(block % TILE.x, block / TILE.x) * GROUP;
    storeSum(part, 4u * at.y + ((n % 4u){{#swapsRows}} ^ lane(worker){{/swapsRows}}), at.x, sums[block][n % 4u]);
  }
}
