// Brings a slab of each factor, DEPTH blocks deep, into workgroup memory by way of registers.
// The file that multiplies lays a slab out, through `SLAB_…` and `slot_…`.

{{#factors}}
var<workgroup> slab_{{name}}: array<vec4<{{slabType}}>, SLAB_{{name}}>;
var<private> fetched_{{name}}: array<{{type}}, {{fetches.length}}>;

// An invocation's nth quad, as (outer, k, row of the block). Consecutive invocations follow the order in memory.
fn share_{{name}}(invocation: u32, n: u32) -> vec3u {
  let i = invocation + n * INVOCATIONS;
  {{#alongRows}}return vec3u(i / DEPTH / 4u, i % DEPTH, i / DEPTH % 4u);{{/alongRows}}
  {{^alongRows}}return vec3u(i % SPAN.{{axis}}, i / SPAN.{{axis}} / 4u, i / SPAN.{{axis}} % 4u);{{/alongRows}}
}

fn quad_{{name}}(at: vec3u, end: u32) -> {{type}} {
  if (at.y >= end) { return {{type}}(); }
  return {{name}}[start_{{name}}(at.x, at.y) + at.z * stride_{{name}}()];
}
{{/factors}}

fn fetch(invocation: u32, corner: vec2u, k: u32, end: u32) {
  {{#factors}}{{#fetches}}
  fetched_{{name}}[{{n}}] = quad_{{name}}(vec3u(corner.{{axis}}, k, 0u) + share_{{name}}(invocation, {{n}}u), end);
  {{/fetches}}{{/factors}}
}

fn stash(invocation: u32) {
  {{#factors}}{{#fetches}}
  slab_{{name}}[slot_{{name}}(share_{{name}}(invocation, {{n}}u))] = vec4<{{slabType}}>(fetched_{{name}}[{{n}}]);
  {{/fetches}}{{/factors}}
}
