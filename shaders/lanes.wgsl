// Reductions over a workgroup of LANES invocations. Every lane gets the result, summed in a fixed order.

const LOWEST = -3.4028234e38;

struct Best { value: f32, column: u32 }

var<workgroup> laneSums: array<vec2f, LANES>;
var<workgroup> laneBests: array<Best, LANES>;

// By its bits, because a compiler may assume that NaN never occurs.
fn isFinite(x: vec4f) -> vec4<bool> { return (bitcast<vec4u>(x) & vec4u(0x7f800000u)) != vec4u(0x7f800000u); }

fn total(x: vec4f) -> f32 { return x.x + x.y + x.z + x.w; }

fn sumOfLanes(lane: u32, partial: vec2f) -> vec2f {
  laneSums[lane] = partial;
  workgroupBarrier();
  var sum = vec2f(0.0);
  for (var i = 0u; i < LANES; i++) { sum += laneSums[i]; }
  workgroupBarrier();
  return sum;
}

fn better(x: Best, y: Best) -> Best {
  let second = (y.value > x.value) | ((y.value == x.value) & (y.column < x.column));
  return Best(select(x.value, y.value, second), select(x.column, y.column, second));
}

fn bestOfQuad(values: vec4f, quad: u32) -> Best {
  let x = select(vec4f(LOWEST), values, inside(0u, quad));
  let at = columnsOf(quad);
  return better(better(Best(x.x, at.x), Best(x.y, at.y)), better(Best(x.z, at.z), Best(x.w, at.w)));
}

fn bestOfLanes(lane: u32, own: Best) -> Best {
  laneBests[lane] = own;
  workgroupBarrier();
  var best = own;
  for (var i = 0u; i < LANES; i++) { best = better(best, laneBests[i]); }
  workgroupBarrier();
  return best;
}

// exp(x − top), and 0 in the padding.
fn exponentials(x: vec4f, top: f32, quad: u32) -> vec4f { return select(vec4f(0.0), exp(x - top), inside(0u, quad)); }

// Their sum. A score of NaN or +∞ goes into it as it is, since exp might hide it.
fn sumOfExponentials(x: vec4f, top: f32, quad: u32) -> f32 {
  let harmless = isFinite(x) | (bitcast<vec4u>(x) == vec4u(0xff800000u));
  return total(select(x, exponentials(x, top, quad), harmless));
}
