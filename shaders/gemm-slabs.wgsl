// Brings a slab of each factor, DEPTH blocks deep, into workgroup memory by way of registers.
// The file that multiplies lays a slab out, and gives `stash_…`.

{{#factors}}
var<private> fetched_{{name}}: array<{{type}}, {{fetches.length}}>;
// Where each of those came from.
var<private> from_{{name}}: array<u32, {{fetches.length}}>;

// A slab's ith quad in the order of memory, as (outer, k, row of the block).
fn place_{{name}}(i: u32) -> vec3u {
  {{#alongRows}}return vec3u(i / DEPTH / 4u, i % DEPTH, i / DEPTH % 4u);{{/alongRows}}
  {{^alongRows}}return vec3u(i % SPAN.{{axis}}, i / SPAN.{{axis}} / 4u, i / SPAN.{{axis}} % 4u);{{/alongRows}}
}

// An invocation's nth. All sizes are powers of two, so the places add, and the second is a constant.
fn share_{{name}}(invocation: u32, n: u32) -> vec3u { return place_{{name}}(invocation) + place_{{name}}(n * INVOCATIONS); }
{{/factors}}

// The first slab starts with `spare` blocks of zeros, so that the others are whole and need no check. If it is `alone` it
// will be fetched again, and so must lie within the factor.
fn fetchFirst(invocation: u32, corner: vec2u, first: u32, spare: u32, alone: bool) {
  {{#factors}}{{#fetches}}
  {
    let at = share_{{name}}(invocation, {{n}}u);
    let k = first + select(at.y, max(at.y, spare), alone) - spare;
    from_{{name}}[{{n}}] = start_{{name}}(corner.{{axis}} + at.x) + k * advance_{{name}}() + at.z * stride_{{name}}();
    if (at.y >= spare) { fetched_{{name}}[{{n}}] = {{name}}[from_{{name}}[{{n}}]]; }
  }
  {{/fetches}}{{/factors}}
}

fn fetch(blocksOn: u32) {
  {{#factors}}{{#fetches}}
  from_{{name}}[{{n}}] += blocksOn * advance_{{name}}();
  fetched_{{name}}[{{n}}] = {{name}}[from_{{name}}[{{n}}]];
  {{/fetches}}{{/factors}}
}

fn stash(invocation: u32) {
  {{#factors}}{{#fetches}}
  stash_{{name}}(share_{{name}}(invocation, {{n}}u), vec4<{{slabType}}>(fetched_{{name}}[{{n}}]));
  {{/fetches}}{{/factors}}
}

fn addSlabs(c: ptr<function, Sums>, invocation: u32, worker: u32, corner: vec2u, first: u32, end: u32) {
  if (first >= end) { return; }
  let slabs = (end - first + DEPTH - 1u) / DEPTH;
  fetchFirst(invocation, corner, first, slabs * DEPTH - (end - first), slabs == 1u);
  stash(invocation);
  let own = placeOf(worker);
  for (var slab = 0u; slab < slabs; slab++) {
    workgroupBarrier();
    // The next slabs are on their way while these are multiplied. After a branch a GPU would wait for them at once, so
    // the last turn fetches its own again.
    fetch(select(0u, DEPTH, slab + 1u < slabs));
    multiply(c, own);
    workgroupBarrier();
    stash(invocation);
  }
}
