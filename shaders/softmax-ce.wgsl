// Softmax, cross entropy and its gradient. A workgroup takes a row, and each lane every LANES-th quad of it.

const LOG_FLOOR = {{logFloor}};
const LOWEST = -3.4028234e38;

struct Best { value: f32, column: u32 }

var<workgroup> bestScores: array<Best, LANES>;
var<workgroup> bestTargets: array<Best, LANES>;
var<workgroup> partials: array<vec2f, LANES>;
var<workgroup> losses: array<f32, LANES>;

fn better(x: Best, y: Best) -> Best {
  if (y.value > x.value || (y.value == x.value && y.column < x.column)) { return y; }
  return x;
}

fn bestOf(values: vec4f, quad: u32) -> Best {
  let x = select(vec4f(LOWEST), values, inside(0u, quad));
  let at = columnsOf(quad);
  return better(better(Best(x.x, at.x), Best(x.y, at.y)), better(Best(x.z, at.z), Best(x.w, at.w)));
}

fn total(x: vec4f) -> f32 { return x.x + x.y + x.z + x.w; }

// By its bits, because a compiler may assume that NaN never occurs.
fn isFinite(x: f32) -> bool { return (bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u; }

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let row = group.x;
  let end = quads(shape.cols);
  let start = row * end;

  var score = Best(LOWEST, shape.cols);
  var wanted = score;
  for (var quad = lane; quad < end; quad += LANES) {
    score = better(score, bestOf(scores[start + quad], quad));
    wanted = better(wanted, bestOf(targets[start + quad], quad));
  }
  bestScores[lane] = score;
  bestTargets[lane] = wanted;
  workgroupBarrier();
  for (var i = 0u; i < LANES; i++) {
    score = better(score, bestScores[i]);
    wanted = better(wanted, bestTargets[i]);
  }

  var partial = vec2f(0.0);
  for (var quad = lane; quad < end; quad += LANES) {
    let e = select(vec4f(0.0), exp(scores[start + quad] - score.value), inside(0u, quad));
    partial += vec2f(total(e), total(targets[start + quad]));
  }
  partials[lane] = partial;
  workgroupBarrier();
  var sums = vec2f(0.0);
  for (var i = 0u; i < LANES; i++) { sums += partials[i]; }
  let weight = sums.y;

  var loss = 0.0;
  for (var quad = lane; quad < end; quad += LANES) {
    let shifted = select(vec4f(0.0), scores[start + quad] - score.value, inside(0u, quad));
    let t = targets[start + quad];
    loss -= dot(t, max(shifted - log(sums.x), vec4f(LOG_FLOOR)));
    out[start + quad] = select(vec4f(0.0), exp(shifted) * (weight / sums.x) - t, inside(row, quad));
  }
  losses[lane] = loss;
  workgroupBarrier();

  if (lane > 0u || row >= knobs.rows) { return; }
  for (var i = 1u; i < LANES; i++) { loss += losses[i]; }
  let at = 3u * (knobs.cursor + row);
  // The floor would hide a NaN.
  results[at] = select(sums.x, loss, isFinite(sums.x));
  results[at + 1u] = select(0.0, weight, score.column == wanted.column);
  results[at + 2u] = weight;
}
