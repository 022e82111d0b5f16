// CTC for one segment. A path's probability soon leaves float32's range, and its logarithm loses digits, so each is
// kept as a mantissa and an integer exponent. A state is a token with the blank that comes before it in the pass.
import { CTC_FLOOR, MAX_TOKENS } from '../../constants';
import { Op, params, segmentOf, Tensor, Tile } from './records';
import { find, highest } from './softmax';
import { pad, vectorBytes } from './vector';

@unmanaged
class Ctc {
  source: Tensor;
  segments: Tensor;
  transcripts: Tensor;
  tokens: Tensor;
  trellis: Tensor;
  results: Tensor;
}

/** The bytes of an array in the scratch memory, with room on both sides. Exponents follow in the next. */
const PLANE: usize = 4 * (MAX_TOKENS + 16);
const TEXT: usize = 16;
const EMISSIONS: usize = TEXT + PLANE;
const TOKENS: usize = EMISSIONS + PLANE;
const BLANKS: usize = TOKENS + 2 * PLANE;
const ENTERING: usize = BLANKS + 2 * PLANE;
/** The exponent of a state that no path reaches. */
const NEVER = -(1 << 29);

export function ctc(op: Op, number: i32, tile: Tile): void {
  const args = changetype<Ctc>(op.args);
  const segment = segmentOf(args.segments, number);
  const transcript = segmentOf(args.transcripts, number);
  const first = segment.first;
  const end = first + segment.length;
  const count = transcript.length;
  const own = tile.scratch;
  memory.fill(own, 0, PLANE);
  memory.copy(own + TEXT, args.tokens.at(transcript.first, 0), 4 * count);

  const likelihood = count > segment.length ? -Infinity : forward(args, first, end, count, own);
  let loss = <f32>(likelihood === -Infinity ? 0 : -likelihood);
  for (let row = first; row < end; row++) {
    // The softmax of a score that is not finite is NaN in every column.
    if (isNaN(load<f32>(args.source.at(row, 0)))) loss = NaN;
    memory.fill(args.results.at(params.cursor + row, 0), 0, 12);
    memory.copy(op.out.at(row, 0), args.source.at(row, 0), 4 * op.out.cols);
  }
  const results = args.results.at(params.cursor + first, 0);
  store<f32>(results, loss);
  if (likelihood === -Infinity) memory.fill(op.out.at(first, 0), 0, segment.length * op.out.stride);
  else backward(args, op.out, first, end, count, own);
  store<f32>(results, <f32>(count - greedyErrors(args.source, first, end, count, own)), 4);
  store<f32>(results, <f32>count, 8);
}

/** Keeps the tokens' states at each row in the trellis, and gives the log likelihood. The likelihood stays in `ENTERING`. */
function forward(args: Ctc, first: i32, end: i32, count: i32, own: usize): f64 {
  const bytes = vectorBytes(count);
  let kept = args.trellis.at(first, 0);
  start(own, count, 0);
  for (let row = first; row < end; row++, kept += 2 * bytes) {
    advance(own, count, -4);
    emit(own, count, args.source.at(row, 0));
    memory.copy(kept, own + TOKENS, bytes);
    memory.copy(kept + bytes, own + TOKENS + PLANE, bytes);
  }
  add(own + ENTERING, own + BLANKS + 4 * count, own + TOKENS + 4 * (count - 1), 16);
  const exponent = load<i32>(own + ENTERING, PLANE);
  return exponent < NEVER / 2 ? -Infinity : <f64>Mathf.log(load<f32>(own + ENTERING)) + Math.LN2 * exponent;
}

/** Takes from each row of `out` the share of the paths that give each class there. */
function backward(args: Ctc, out: Tensor, first: i32, end: i32, count: i32, own: usize): void {
  const bytes = vectorBytes(count);
  const likelihood = v128.load32_splat(own + ENTERING);
  const exponent = v128.load32_splat(own + ENTERING, PLANE);
  start(own, count, count - 1);
  for (let row = end - 1; row >= first; row--) {
    const kept = args.trellis.at(first, 0) + 2 * bytes * (row - first);
    advance(own, count, 4);
    for (let i: usize = 0; i < bytes; i += 16) {
      const product = f32x4.mul(v128.load(kept + i), v128.load(own + i, TOKENS));
      const power = i32x4.add(v128.load(kept + bytes + i), v128.load(own + i, TOKENS + PLANE));
      v128.store(own + i, shifted(f32x4.div(product, likelihood), i32x4.sub(power, exponent)), EMISSIONS);
    }
    const gradient = out.at(row, 0);
    let blank: f64 = 1;
    for (let i: usize = 0; i < <usize>(4 * count); i += 4) {
      const at = gradient + 4 * load<i32>(own + i, TEXT);
      const share = load<f32>(own + i, EMISSIONS);
      store<f32>(at, load<f32>(at) - share);
      blank -= share;
    }
    store<f32>(gradient, load<f32>(gradient) - <f32>blank);
    emit(own, count, args.source.at(row, 0));
  }
}

/** Before the first row, every path is at this blank. */
function start(own: usize, count: i32, blank: i32): void {
  for (let i = -1; i < count + 8; i++) {
    store<f32>(own + TOKENS + 4 * i, 1);
    store<f32>(own + BLANKS + 4 * i, 1);
    store<i32>(own + TOKENS + PLANE + 4 * i, NEVER);
    store<i32>(own + BLANKS + PLANE + 4 * i, i === blank ? 0 : NEVER);
  }
}

/** Moves the paths on by a row, with the blanks' new sums in `ENTERING`. The token before lies `before` bytes away. */
function advance(own: usize, count: i32, before: i32): void {
  const bytes = vectorBytes(count + 1);
  add(own + ENTERING, own + BLANKS, own + TOKENS + before, bytes);
  for (let at = own; at < own + bytes; at += 16) {
    // A token can be reached from the one before only through the blank, if they are the same.
    const same = i32x4.eq(v128.load(at, TEXT), v128.load(at + before, TEXT));
    v128.store(at, v128.bitselect(v128.load(at, BLANKS), v128.load(at, ENTERING), same), BLANKS);
    const exponents = v128.bitselect(v128.load(at, BLANKS + PLANE), v128.load(at, ENTERING + PLANE), same);
    v128.store(at, exponents, BLANKS + PLANE);
  }
  add(own + TOKENS, own + TOKENS, own + BLANKS, bytes);
}

/** Multiplies each state by the row's probability of its class. */
function emit(own: usize, count: i32, probabilities: usize): void {
  const blank = v128.load32_splat(probabilities);
  for (let at = own; at < own + vectorBytes(count + 1); at += 16) {
    let token = v128.load32_splat(probabilities + 4 * load<i32>(at, TEXT));
    token = v128.load32_lane(probabilities + 4 * load<i32>(at, TEXT + 4), token, 1);
    token = v128.load32_lane(probabilities + 4 * load<i32>(at, TEXT + 8), token, 2);
    token = v128.load32_lane(probabilities + 4 * load<i32>(at, TEXT + 12), token, 3);
    inline.always(multiply(at + TOKENS, at + TOKENS, token));
    inline.always(multiply(at + BLANKS, at + ENTERING, blank));
  }
}

function multiply(to: usize, from: usize, probabilities: v128): void {
  const product = f32x4.mul(v128.load(from), f32x4.pmax(f32x4.splat(<f32>CTC_FLOOR), probabilities));
  const power = i32x4.sub(i32x4.shr_u(product, 23), i32x4.splat(127));
  v128.store(to, i32x4.sub(product, i32x4.shl(power, 23)));
  v128.store(to, i32x4.add(v128.load(from, PLANE), power), PLANE);
}

function add(to: usize, x: usize, y: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const ofX = v128.load(x + i, PLANE);
    const ofY = v128.load(y + i, PLANE);
    const top = i32x4.max_s(ofX, ofY);
    const first = shifted(v128.load(x + i), i32x4.sub(ofX, top));
    v128.store(to + i, f32x4.add(first, shifted(v128.load(y + i), i32x4.sub(ofY, top))));
    v128.store(to + i, top, PLANE);
  }
}

/** x·2^power. A power below −60 is taken as that, which counts for nothing in a sum and is not subnormal. */
function shifted(x: v128, power: v128): v128 {
  return i32x4.add(x, i32x4.shl(i32x4.max_s(power, i32x4.splat(-60)), 23));
}

/** The edit distance from the text to each row's likeliest class, less repeats and blanks. */
function greedyErrors(source: Tensor, first: i32, end: i32, count: i32, own: usize): i32 {
  const bytes = vectorBytes(source.cols);
  for (let i = 0; i <= count; i++) store<i32>(own + 4 * i, i, EMISSIONS);
  for (let row = first, last = 0; row < end; row++) {
    const probabilities = source.at(row, 0);
    pad(probabilities, source.cols, 0);
    const best = find(probabilities, bytes, highest(probabilities, bytes));
    if (best > 0 && best !== last) {
      let diagonal = load<i32>(own, EMISSIONS);
      let left = diagonal + 1;
      store<i32>(own, left, EMISSIONS);
      for (let at = own; at < own + 4 * count; at += 4) {
        const above = load<i32>(at, EMISSIONS + 4);
        left = min(left + 1, min(above + 1, diagonal + <i32>(load<i32>(at, TEXT) !== best)));
        store<i32>(at, left, EMISSIONS + 4);
        diagonal = above;
      }
    }
    last = best;
  }
  return load<i32>(own + 4 * count, EMISSIONS);
}
