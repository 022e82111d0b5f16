// The loop of an LSTM or GRU, or of its gradient, in one dispatch. A workgroup takes four segments through time, so
// that each weight it loads is used four times, and it never waits for another workgroup or for the host.
//
// A step has two halves, with a barrier after each. First each invocation multiplies 4 × 4 blocks, and leaves the
// product in the row that the step is about to write. Then each takes four units of one segment through `advance`,
// which the cell's own file gives.

const INVOCATIONS = {{invocations}}u;
// H and ALL are the quads of one gate, and of all of them.
const H = {{quads}}u;
const GATES = {{gates}}u;
const ALL = GATES * H;
// The order in which this pass takes a segment's rows.
const DIRECTION = {{direction}};

// Where a pass stands in a segment. `before` and `after` are rows in its own order, or −1 at the ends.
struct Step { row: u32, before: i32, after: i32 }

// The quads of a row that the weights multiply: the last output, or the gradient at the last product.
const DEPTH = {{depth}}u;
{{#staged}}
// Every invocation reads all of those, so they are brought into workgroup memory first.
var<workgroup> staged: array<mat4x4f, DEPTH>;
fn passedOn(rows: vec4u, k: u32) -> mat4x4f { return staged[k]; }
{{/staged}}
fn {{#staged}}fetch{{/staged}}{{^staged}}passedOn{{/staged}}(rows: vec4u, k: u32) -> mat4x4f {
  return mat4x4f({{#four}}{{passed}}[rows[{{.}}] * DEPTH + k], {{/four}});
}

{{^backward}}
fn columnOf(quad: u32, k: u32) -> u32 { return k; }

fn blockOf(quad: u32, column: u32) -> mat4x4f { return mat4x4f({{#four}}weights[(4u * column + {{.}}u) * ALL + quad], {{/four}}); }

fn leave(row: u32, quad: u32, product: vec4f) { gates[row * ALL + quad] = product; }

fn preactivation(at: Step, quad: u32) -> vec4f { return source[at.row * ALL + quad] + productAt(at, quad); }

fn productAt(at: Step, quad: u32) -> vec4f { return select(ZERO, gates[at.row * ALL + quad], at.before >= 0); }
{{/backward}}

{{#backward}}
// The product has only H quads, so each is summed in as many parts as there are gates, to keep as many invocations at
// work. The parts interleave, so that neighbouring invocations read neighbouring weights.
fn columnOf(quad: u32, k: u32) -> u32 { return k * GATES + quad % GATES; }

fn blockOf(quad: u32, column: u32) -> mat4x4f {
  return transpose(mat4x4f({{#four}}weights[(4u * (quad / GATES) + {{.}}u) * ALL + column], {{/four}}));
}

fn leave(row: u32, quad: u32, product: vec4f) { out[row * ALL + quad % GATES * H + quad / GATES] = product; }

fn gradientAtOutput(at: Step, unit: u32) -> vec4f {
  var sum = gradient[at.row * H + unit];
  if (at.before >= 0) { for (var quad = unit; quad < ALL; quad += H) { sum += out[at.row * ALL + quad]; } }
  return sum;
}

fn carriedTo(at: Step, unit: u32) -> vec4f { return select(ZERO, carried[u32(max(at.before, 0)) * H + unit], at.before >= 0); }
{{/backward}}

// A GPU turns each chain into four multiply-adds, where a product and a sum would take five instructions.
fn addProduct(c: mat4x4f, x: mat4x4f, y: mat4x4f) -> mat4x4f {
  {{#software}}return c + x * y;{{/software}}
  {{^software}}
  return mat4x4f({{#four}}c[{{.}}] + x[0] * y[{{.}}].x + x[1] * y[{{.}}].y + x[2] * y[{{.}}].z + x[3] * y[{{.}}].w, {{/four}});
  {{/software}}
}

// An invocation takes quads that lie SPAN apart. SwiftShader, whose loads are dear, takes several for each load of the
// states. A GPU takes one, and several blocks of it a turn, so that it waits for memory once for them all.
const SPAN = ALL / {{across.length}}u;

fn multiply(before: vec4u, rows: vec4i, quad: u32) {
  // With no initial value, Dawn on SwiftShader keeps the sums of the turn before.
  {{#across}}var sums{{j}} = mat4x4f(ZERO, ZERO, ZERO, ZERO);{{/across}}
  for (var k = 0u; k < H; k += {{ahead.length}}u) {
    {{#ahead}}
    let column{{i}} = columnOf(quad, k + {{i}}u);
    let passed{{i}} = passedOn(before, column{{i}});
    {{#across}}sums{{j}} = addProduct(sums{{j}}, blockOf(quad + {{j}}u * SPAN, column{{i}}), passed{{i}});{{/across}}
    {{/ahead}}
  }
  {{#segments}}
  if (rows[{{s}}] >= 0) { {{#across}}leave(u32(rows[{{s}}]), quad + {{j}}u * SPAN, sums{{j}}[{{s}}]); {{/across}}}
  {{/segments}}
}

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) invocation: u32) {
  // A last group that is not full has segments of no length.
  var starts: vec4i;
  var lengths: vec4i;
  for (var s = 0u; s < min(4u, segmentCount() - 4u * group.x); s++) {
    let segment = segmentOf(4u * group.x + s);
    starts[s] = segment.first + select(segment.length - 1, 0, DIRECTION > 0);
    lengths[s] = segment.length;
  }

  for (var t = 0; any(vec4i(t) < lengths); t++) {
    let rows = starts + DIRECTION * t;
    if (t > 0) {
      let before = vec4u(select(starts, rows - DIRECTION, vec4i(t) < lengths));
      {{#staged}}
      for (var k = invocation; k < DEPTH; k += INVOCATIONS) { staged[k] = fetch(before, k); }
      workgroupBarrier();
      {{/staged}}
      for (var quad = invocation; quad < SPAN; quad += INVOCATIONS) { multiply(before, select(vec4i(-1), rows, vec4i(t) < lengths), quad); }
      storageBarrier();
      {{#staged}}workgroupBarrier();{{/staged}}
    }
    for (var i = invocation; i < 4u * H; i += INVOCATIONS) {
      let row = rows[i / H];
      let left = lengths[i / H] - 1 - t;
      if (left >= 0) { advance(Step(u32(row), select(-1, row - DIRECTION, t > 0), select(-1, row + DIRECTION, left > 0)), i % H); }
    }
    storageBarrier();
  }

  if (group.x > 0u) { return; }
  // The rows of padding.
  let width = quads(shape.cols);
  for (var at = frames() * width + invocation; at < 4u * quads(frames()) * width; at += INVOCATIONS) {
    out[at] = ZERO;
    {{#backward}}{{passed}}[at] = ZERO;{{/backward}}
  }
}
