// Opens every kernel. The files here are Mustache templates; src/backends/webgpu/kernel.ts fills them in.
//
// A tensor is an array of vec4f, row by row, padded with zeros to whole 4×4 blocks. Every kernel keeps the
// padding zero, so that the gemm's inner loop needs no bounds checks. Tables have no padding.

{{#directives}}
{{{.}}};
{{/directives}}

struct StepParams {
  // On each axis.
  rows: array<vec4u, 2>,
  cursor: u32, firstSegment: u32, random: u32,
  momentum: f32, step: f32, decayBefore: f32, decayAfter: f32, beta2: f32, epsilon: f32,
}

struct Shape {
  // The output's size, and that of the dimension which the op reads along. A negative one is for each frame.
  rows: i32, cols: u32, inner: i32,
  // How many partial sums a gemm gives, one matrix after another.
  parts: u32,
  // Those of each pointwise function, in x and y.
  constants: array<vec4f, {{maxEpilogue}}>,
}

@group(0) @binding(0) var<uniform> params: StepParams;
@group(1) @binding(0) var<uniform> shape: Shape;
{{#bindings}}
@group(1) @binding({{binding}}) var<storage, {{access}}> {{name}}: array<{{type}}>;
{{/bindings}}

const LANES = {{lanes}}u;
const LOG_FLOOR = {{logFloor}};

// The step's rows on the one axis whose rows this kernel counts.
fn frames() -> u32 { return params.rows[{{axis}} / 4][{{axis}} % 4]; }

fn live(size: i32) -> u32 { return select(u32(size), u32(-size) * frames(), size < 0); }

fn quads(size: u32) -> u32 { return (size + 3u) / 4u; }

fn indexOf(part: u32, row: u32, quad: u32) -> u32 {
  return (part * 4u * quads(live(shape.rows)) + row) * quads(shape.cols) + quad;
}

fn columnsOf(quad: u32) -> vec4u { return 4u * quad + vec4u(0u, 1u, 2u, 3u); }

// Which of a quad's values are the output's own, and not padding.
fn inside(row: u32, quad: u32) -> vec4<bool> {
  return (columnsOf(quad) < vec4u(shape.cols)) & vec4<bool>(row < live(shape.rows));
}

{{#writesQuads}}
fn put(at: u32, x: vec4f) {
  out[at] = x;
  {{#copy}}copy[at] = toHalf(x);{{/copy}}
}
{{/writesQuads}}
