// The gemm's arithmetic where a worker is one invocation. Its blocks lie GROUP apart, so that neighbouring
// invocations touch neighbouring memory.

// With quads, four invocations side by side need the same blocks of A. Each reads one row and gets the others by
// swapping, so that its row r is the block's row r ^ lane. Either its sums or its rows of B follow that order.
fn lane(worker: u32) -> u32 { return worker % 4u; }

alias Sums = array<array<mat4x4f, TILE.x>, TILE.y>;

{{#factors}}
{{#staged}}
// Blocks side by side spread a workgroup's reads over the banks, and the odd pitch spreads its writes.
const PITCH_{{name}} = 4u * SPAN.{{axis}} + 1u;
const SLAB_{{name}} = DEPTH * PITCH_{{name}};
fn slot_{{name}}(at: vec3u) -> u32 { return at.y * PITCH_{{name}} + at.z * SPAN.{{axis}} + at.x; }
{{/staged}}

fn block_{{name}}(worker: u32, outer: u32, k: u32) -> mat4x4f {
  {{#staged}}
  let block = mat4x4f({{#four}}slab_{{name}}[slot_{{name}}(vec3u(outer, k, {{.}}u))], {{/four}});
  {{/staged}}
  {{^staged}}
  let at = start_{{name}}(outer, k);
  let stride = stride_{{name}}();
  {{#shared}}
  let own = vec4f({{name}}[at + lane(worker) * stride]);
  let block = mat4x4f(own, quadSwapX(own), quadSwapY(own), quadSwapDiagonal(own));
  {{/shared}}
  {{^shared}}
  let block = mat4x4f({{#four}}vec4f({{name}}[at + ({{.}}u{{#swapsK}} ^ lane(worker){{/swapsK}}) * stride]), {{/four}});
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

// `weight` is 1, or 0 for a block that only fills up the last turn.
fn addBlocks(c: ptr<function, Sums>, worker: u32, own: vec2u, k: u32, weight: f32) {
  {{#cols}}let b{{j}} = weight * block_b(worker, own.x + {{j}}u * GROUP.x, k);{{/cols}}
  {{#rows}}
  let a{{i}} = block_a(worker, own.y + {{i}}u * GROUP.y, k);
  {{#cols}}(*c)[{{i}}][{{j}}] = addProduct((*c)[{{i}}][{{j}}], a{{i}}, b{{j}});{{/cols}}
  {{/rows}}
}

fn multiply(c: ptr<function, Sums>, worker: u32, corner: vec2u, first: u32, end: u32) {
  let own = corner + placeOf(worker);
  for (var k = first; k < end; k += {{#paired}}2u{{/paired}}{{^paired}}1u{{/paired}}) {
    addBlocks(c, worker, own, k, 1.0);
    {{#paired}}addBlocks(c, worker, own, min(k + 1u, end - 1u), f32(k + 1u < end));{{/paired}}
  }
}

// A loop, so that the epilogue are compiled once. It indexes a copy, so that the sums themselves stay in registers.
fn finish(c: ptr<function, Sums>, invocation: u32, worker: u32, corner: vec2u, part: u32) {
  var sums = array({{#rows}}{{#cols}}(*c)[{{i}}][{{j}}], {{/cols}}{{/rows}});
  for (var n = 0u; n < 4u * TILE.x * TILE.y; n++) {
    let block = n / 4u;
    let at = corner + placeOf(worker) + vec2u(block % TILE.x, block / TILE.x) * GROUP;
    storeSum(part, 4u * at.y + ((n % 4u){{#swapsRows}} ^ lane(worker){{/swapsRows}}), at.x, sums[block][n % 4u]);
  }
}
