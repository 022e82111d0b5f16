// The gemm's arithmetic where a worker is one invocation. Its blocks lie GROUP apart, so that neighbouring
// invocations touch neighbouring memory.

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
  // Four invocations side by side need the same block, and read a row of it apiece.
  let own = vec4f({{name}}[at + worker % 4u * stride]);
  let block = mat4x4f({{#four}}quadBroadcast(own, {{.}}), {{/four}});
  {{/shared}}
  {{^shared}}
  let block = mat4x4f(vec4f({{name}}[at]), vec4f({{name}}[at + stride]), vec4f({{name}}[at + 2u * stride]), vec4f({{name}}[at + 3u * stride]));
  {{/shared}}
  {{/staged}}
  return {{#transposed}}transpose{{/transposed}}(block);
}
{{/factors}}

// A GPU turns the chain into four multiply-adds. SwiftShader spills far less with the matrix product.
fn addRow(c: vec4f, x: vec4f, y: mat4x4f) -> vec4f {
  {{^software}}return c + x.x * y[0] + x.y * y[1] + x.z * y[2] + x.w * y[3];{{/software}}
  {{#software}}return c + y * x;{{/software}}
}

fn addProduct(c: mat4x4f, x: mat4x4f, y: mat4x4f) -> mat4x4f {
  return mat4x4f({{#four}}addRow(c[{{.}}], x[{{.}}], y), {{/four}});
}

fn multiply(c: ptr<function, Sums>, worker: u32, corner: vec2u, first: u32, end: u32) {
  let own = corner + placeOf(worker);
  for (var k = first; k < end; k++) {
    {{#cols}}let b{{j}} = block_b(worker, own.x + {{j}}u * GROUP.x, k);{{/cols}}
    {{#rows}}
    let a{{i}} = block_a(worker, own.y + {{i}}u * GROUP.y, k);
    {{#cols}}(*c)[{{i}}][{{j}}] = addProduct((*c)[{{i}}][{{j}}], a{{i}}, b{{j}});{{/cols}}
    {{/rows}}
  }
}

// A loop, so that the stages are compiled once. It indexes a copy, so that the sums themselves stay in registers.
fn finish(c: ptr<function, Sums>, invocation: u32, worker: u32, corner: vec2u, part: u32) {
  var sums = array({{#rows}}{{#cols}}(*c)[{{i}}][{{j}}], {{/cols}}{{/rows}});
  for (var n = 0u; n < 4u * TILE.x * TILE.y; n++) {
    let block = n / 4u;
    let at = corner + placeOf(worker) + vec2u(block % TILE.x, block / TILE.x) * GROUP;
    storeSum(part, 4u * at.y + n % 4u, at.x, sums[block][n % 4u]);
  }
}
