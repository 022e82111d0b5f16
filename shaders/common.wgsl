// Opens every kernel. The files here are Mustache templates; src/backends/webgpu/kernels.ts fills them in.
//
// A tensor is an array of vec4f, row by row, padded with zeros to whole 4×4 blocks. Every kernel keeps the
// padding zero, so that the gemm's inner loop needs no bounds checks. Tables have no padding.

struct Knobs { rows: u32, cursor: u32, momentum: f32, step: f32, decay: f32 }

// The output's size, and that of the dimension which the op reads along. 0 stands for the step's frames.
struct Shape { rows: u32, cols: u32, inner: u32 }

@group(0) @binding(0) var<uniform> knobs: Knobs;
@group(1) @binding(0) var<uniform> shape: Shape;
{{#bindings}}
@group(1) @binding({{binding}}) var<storage, {{access}}> {{name}}: array<{{type}}>;
{{/bindings}}

const LANES = {{lanes}}u;

fn live(size: u32) -> u32 { return select(size, knobs.rows, size == 0u); }

fn quads(size: u32) -> u32 { return (size + 3u) / 4u; }

fn columnsOf(quad: u32) -> vec4u { return 4u * quad + vec4u(0u, 1u, 2u, 3u); }

// Which of a quad's values are the output's own, and not padding.
fn inside(row: u32, quad: u32) -> vec4<bool> {
  return (columnsOf(quad) < vec4u(shape.cols)) & vec4<bool>(row < live(shape.rows));
}
