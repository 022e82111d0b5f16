// CTC. A workgroup takes a segment through time, and each lane every WIDTH-th state: a token, with the blank that
// comes before it in the pass. A path's probability soon leaves float32's range, and its logarithm loses digits,
// so each is kept as a mantissa and an exponent.

const WIDTH = {{width}};
const NEVER = vec2f(1.0, -1e9);

struct Job { first: i32, rows: i32, text: i32, count: i32, own: i32 }

var<workgroup> guesses: i32;

fn add(x: vec2f, y: vec2f) -> vec2f {
  let top = max(x.y, y.y);
  let terms = ldexp(vec2f(x.x, y.x), vec2i(max(vec2f(x.y, y.y) - top, vec2f(-60.0))));
  return vec2f(terms.x + terms.y, top);
}

fn multiply(x: vec2f, probability: f32) -> vec2f {
  let product = frexp(x.x * max(probability, {{floor}}));
  return vec2f(product.fract, x.y + f32(product.exp));
}

fn quadOf(row: i32, column: i32) -> i32 { return row * i32(quads(shape.cols)) + column / 4; }

fn probabilityOf(row: i32, column: i32) -> f32 { return source[quadOf(row, column)][column % 4]; }

// The blank, beyond the text's ends.
fn tokenOf(job: Job, j: i32) -> i32 { return select(0, tokens[job.text + max(j, 0)], j >= 0 && j < job.count); }

// The edit distance from the text to each row's likeliest class, less repeats and blanks. Only lane 0 gets it.
fn greedyErrors(job: Job, lane: i32) -> f32 {
  for (var t = lane; t < job.rows; t += WIDTH) {
    var best = Best(LOWEST, 0u);
    for (var quad = 0u; quad < quads(shape.cols); quad++) {
      best = better(best, bestOfQuad(source[quadOf(job.first + t, 0) + i32(quad)], quad));
    }
    trellis[job.own + t].x = f32(best.column);
  }
  storageBarrier();
  if (lane == 0) {
    var count = 0;
    var last = 0.0;
    for (var t = 0; t < job.rows; t++) {
      let best = trellis[job.own + t].x;
      if (best > 0.0 && best != last) { trellis[job.own + count].x = best; count++; }
      last = best;
    }
    guesses = count;
  }
  let count = workgroupUniformLoad(&guesses);

  // A diagonal of the table of distances needs only the two before it.
  var at = job.own + job.rows + (count + 1) * vec3i(0, 1, 2);
  for (var diagonal = 0; diagonal <= count + job.count; diagonal++) {
    storageBarrier();
    at = at.zxy;
    for (var i = max(diagonal - job.count, 0) + lane; i <= min(diagonal, count); i += WIDTH) {
      var errors = f32(diagonal);
      if (i > 0 && i < diagonal) {
        let differs = trellis[job.own + i - 1].x != f32(tokenOf(job, diagonal - i - 1));
        errors = min(min(trellis[at.y + i - 1].x, trellis[at.y + i].x) + 1.0, trellis[at.z + i - 1].x + f32(differs));
      }
      trellis[at.x + i].x = errors;
    }
  }
  if (lane > 0) { return 0.0; }
  return trellis[at.x + count].x;
}

// The forward pass keeps the tokens' states at each row, and gives the likelihood. Given that, the backward pass
// turns each of them into its share of the paths.
fn walk(job: Job, lane: i32, backward: bool, likelihood: vec2f) -> vec2f {
  let states = job.count + 1;
  let blanks = job.own + job.rows * job.count;
  // The tokens' states at the last row and at this one.
  var at = blanks + states * vec2i(1, 2);
  storageBarrier();
  for (var i = lane; i < states; i += WIDTH) {
    trellis[blanks + i] = select(NEVER, vec2f(1.0, 0.0), i == 0);
    trellis[at.x + i] = NEVER;
  }
  for (var passed = 0; passed < job.rows; passed++) {
    storageBarrier();
    let t = select(passed, job.rows - 1 - passed, backward);
    for (var i = lane; i < states; i += WIDTH) {
      let j = select(i, job.count - 1 - i, backward);
      let token = tokenOf(job, j);
      let blank = trellis[blanks + i];
      let entering = add(blank, select(trellis[at.x + i - 1], NEVER, i == 0));
      // A token can be reached from the one before only through the blank, if they are the same.
      let reached = add(trellis[at.x + i], select(entering, blank, token == tokenOf(job, select(j - 1, j + 1, backward))));
      let emitted = multiply(reached, probabilityOf(job.first + t, token));
      trellis[blanks + i] = multiply(entering, probabilityOf(job.first + t, 0));
      trellis[at.y + i] = emitted;
      if (i == job.count) { continue; }
      let kept = job.own + t * job.count + j;
      if (!backward) { trellis[kept] = emitted; continue; }
      let earlier = trellis[kept];
      let power = clamp(earlier.y + reached.y - likelihood.y, -60.0, 60.0);
      trellis[kept].x = ldexp(earlier.x * reached.x / likelihood.x, i32(power));
    }
    at = at.yx;
  }
  storageBarrier();
  return add(trellis[blanks + job.count], select(trellis[at.x + job.count - 1], NEVER, job.count == 0));
}

@compute @workgroup_size(WIDTH)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  let lane = i32(index);
  let segment = segmentOf(group.x);
  let transcript = transcripts[params.firstSegment + group.x];
  let job = Job(segment.first, segment.length, transcript.x, transcript.y, segment.first * shape.inner);

  let errors = greedyErrors(job, lane);
  var likelihood = NEVER;
  if (job.count <= job.rows) {
    likelihood = walk(job, lane, false, NEVER);
    walk(job, lane, true, likelihood);
  }
  let possible = likelihood.y > NEVER.y / 2.0;

  // The last segment also clears the rows of padding.
  let end = select(job.first + job.rows, 4 * i32(quads(frames())), group.x + 1u == segmentCount());
  for (var at = quadOf(job.first, 0) + lane; at < quadOf(end, 0); at += WIDTH) {
    out[at] = select(vec4f(0.0), source[at], possible);
  }
  storageBarrier();
  for (var t = lane; t < job.rows; t += WIDTH) {
    let row = job.first + t;
    if (possible) {
      var blank = 1.0;
      for (var j = 0; j < job.count; j++) {
        let token = tokenOf(job, j);
        let share = trellis[job.own + t * job.count + j].x;
        out[quadOf(row, token)][token % 4] -= share;
        blank -= share;
      }
      out[quadOf(row, 0)].x -= blank;
    }
    let loss = select(0.0, -log(likelihood.x) - 0.69314718 * likelihood.y, possible);
    let figures = select(vec3f(0.0), vec3f(loss, f32(job.count) - errors, f32(job.count)), t == 0);
    // The softmax of a score that is not finite is not finite in any column.
    let probe = probabilityOf(row, 0);
    let at = 3u * (params.cursor + u32(row));
    results[at] = select(probe, figures.x, isFinite(vec4f(probe)).x);
    results[at + 1u] = figures.y;
    results[at + 2u] = figures.z;
  }
}
