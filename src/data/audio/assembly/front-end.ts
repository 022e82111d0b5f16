// The inner loops of the front end. From `shape` to `logarithms` a vector holds the same value of two neighbouring
// frames, in double precision, so every step is the plain scalar algorithm. A complex value is two vectors.
const VECTOR: usize = 16;
const COMPLEX: usize = 2 * VECTOR;
const LOG_FLOOR: f64 = 1.1920928955078125e-7;

/** Fills `frame` from two windows `shift` samples apart: mean removed, pre-emphasised, tapered, padded. */
export function shape(
  samples: usize,
  shift: usize,
  length: usize,
  taper: usize,
  preemphasis: f64,
  frame: usize,
  padded: usize,
  energy: usize,
  removeMean: bool,
  rawEnergy: bool,
): void {
  let sum = f64x2.splat(0);
  for (let i: usize = 0; i < length; i++) {
    const pair = v128.load32_lane(samples + 4 * (i + shift), v128.load32_zero(samples + 4 * i), 1);
    const x = f64x2.promote_low_f32x4(pair);
    v128.store(frame + VECTOR * i, x);
    sum = f64x2.add(sum, x);
  }
  const mean = removeMean ? f64x2.div(sum, f64x2.splat(<f64>length)) : f64x2.splat(0);
  const share = f64x2.splat(preemphasis);
  let squares = f64x2.splat(0);
  let previous = f64x2.sub(v128.load(frame), mean);
  for (let i: usize = 0; i < length; i++) {
    const x = f64x2.sub(v128.load(frame + VECTOR * i), mean);
    const emphasised = f64x2.sub(x, f64x2.mul(share, previous));
    const tapered = f64x2.mul(emphasised, v128.load64_splat(taper + 8 * i));
    const measured = rawEnergy ? x : tapered;
    squares = f64x2.add(squares, f64x2.mul(measured, measured));
    v128.store(frame + VECTOR * i, tapered);
    previous = x;
  }
  memory.fill(frame + VECTOR * length, 0, VECTOR * (padded - length));
  v128.store(energy, squares);
}

/** Stores (re + i·im) times the complex scalar at `turn`. */
function storeTurned(at: usize, re: v128, im: v128, turn: usize): void {
  const cos = v128.load64_splat(turn);
  const sin = v128.load64_splat(turn, 8);
  v128.store(at, f64x2.sub(f64x2.mul(re, cos), f64x2.mul(im, sin)));
  v128.store(at, f64x2.add(f64x2.mul(re, sin), f64x2.mul(im, cos)), VECTOR);
}

/** A complex FFT in place, whose results lie in bit-reversed order. `turns` holds exp(−πik/size) for k < 2·size. */
export function transform(values: usize, size: usize, turns: usize): void {
  const end = values + COMPLEX * size;
  let span = size;
  for (; span >= 4; span >>= 2) {
    const quarter = (COMPLEX * span) / 4;
    const step = (size / span) * 32;
    for (let block = values; block < end; block += 4 * quarter) {
      for (let at = block, turn: usize = 0; at < block + quarter; at += COMPLEX, turn += step) {
        butterfly(at, quarter, turns, turn);
      }
    }
  }
  for (let at = values; span === 2 && at < end; at += 2 * COMPLEX) {
    for (let part = at; part < at + COMPLEX; part += VECTOR) {
      const a = v128.load(part);
      const b = v128.load(part, COMPLEX);
      v128.store(part, f64x2.add(a, b));
      v128.store(part, f64x2.sub(a, b), COMPLEX);
    }
  }
}

/** Two steps of decimation in frequency at once. */
function butterfly(a: usize, quarter: usize, turns: usize, turn: usize): void {
  const b = a + quarter;
  const c = b + quarter;
  const d = c + quarter;
  const sumRe = f64x2.add(v128.load(a), v128.load(c));
  const sumIm = f64x2.add(v128.load(a, VECTOR), v128.load(c, VECTOR));
  const gapRe = f64x2.sub(v128.load(a), v128.load(c));
  const gapIm = f64x2.sub(v128.load(a, VECTOR), v128.load(c, VECTOR));
  const oddSumRe = f64x2.add(v128.load(b), v128.load(d));
  const oddSumIm = f64x2.add(v128.load(b, VECTOR), v128.load(d, VECTOR));
  const oddGapRe = f64x2.sub(v128.load(b), v128.load(d));
  const oddGapIm = f64x2.sub(v128.load(b, VECTOR), v128.load(d, VECTOR));
  v128.store(a, f64x2.add(sumRe, oddSumRe));
  v128.store(a, f64x2.add(sumIm, oddSumIm), VECTOR);
  storeTurned(b, f64x2.sub(sumRe, oddSumRe), f64x2.sub(sumIm, oddSumIm), turns + 2 * turn);
  storeTurned(c, f64x2.add(gapRe, oddGapIm), f64x2.sub(gapIm, oddGapRe), turns + turn);
  storeTurned(d, f64x2.sub(gapRe, oddGapIm), f64x2.add(gapIm, oddGapRe), turns + 3 * turn);
}

/**
 * The power of bins 0 to `size` − 1 of a real signal, whose even and odd samples went through `transform` as real
 * and imaginary parts. `places` gives the bit reversal of each bin.
 */
export function power(values: usize, size: usize, turns: usize, places: usize, out: usize): void {
  for (let k: usize = 0; k <= size / 2; k++) {
    const low = values + COMPLEX * load<u32>(places + 4 * k);
    const high = values + COMPLEX * load<u32>(places + 4 * ((size - k) & (size - 1)));
    const evenRe = f64x2.add(v128.load(low), v128.load(high));
    const evenIm = f64x2.sub(v128.load(low, VECTOR), v128.load(high, VECTOR));
    const oddRe = f64x2.add(v128.load(low, VECTOR), v128.load(high, VECTOR));
    const oddIm = f64x2.sub(v128.load(high), v128.load(low));
    const cos = v128.load64_splat(turns + 16 * k);
    const sin = v128.load64_splat(turns + 16 * k, 8);
    const re = f64x2.sub(f64x2.mul(oddRe, cos), f64x2.mul(oddIm, sin));
    const im = f64x2.add(f64x2.mul(oddRe, sin), f64x2.mul(oddIm, cos));
    v128.store(out + VECTOR * (size - k), quarterSquare(f64x2.sub(evenRe, re), f64x2.sub(evenIm, im)));
    v128.store(out + VECTOR * k, quarterSquare(f64x2.add(evenRe, re), f64x2.add(evenIm, im)));
  }
}

function quarterSquare(re: v128, im: v128): v128 {
  return f64x2.mul(f64x2.splat(0.25), f64x2.add(f64x2.mul(re, re), f64x2.mul(im, im)));
}

/** Weighted sums. Each of `count` rows is its first value's number, its length, and that many weights. */
export function weigh(values: usize, rows: usize, count: usize, out: usize): void {
  for (let row: usize = 0; row < count; row++) {
    let at = values + VECTOR * <usize>load<f64>(rows);
    const end = rows + 16 + 8 * <usize>load<f64>(rows, 8);
    let sum = f64x2.splat(0);
    for (rows += 16; rows < end; rows += 8, at += VECTOR) {
      sum = f64x2.add(sum, f64x2.mul(v128.load(at), v128.load64_splat(rows)));
    }
    v128.store(out + VECTOR * row, sum);
  }
}

export function logarithms(values: usize, count: usize): void {
  for (let at = values; at < values + VECTOR * count; at += 8)
    store<f64>(at, Math.log(max(load<f64>(at), LOG_FLOOR)));
}

/** `count` samples of a polyphase filter, in single precision. `taps` is a multiple of 16. */
export function resample(
  samples: usize,
  filters: usize,
  taps: usize,
  up: usize,
  down: usize,
  phase: usize,
  count: usize,
  out: usize,
): void {
  const whole = down / up;
  const rest = down % up;
  for (let i: usize = 0; i < count; i++) {
    const filter = filters + 4 * taps * phase;
    let a = f32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (let x = samples, w = filter; w < filter + 4 * taps; x += 64, w += 64) {
      a = f32x4.add(a, f32x4.mul(v128.load(x), v128.load(w)));
      b = f32x4.add(b, f32x4.mul(v128.load(x, 16), v128.load(w, 16)));
      c = f32x4.add(c, f32x4.mul(v128.load(x, 32), v128.load(w, 32)));
      d = f32x4.add(d, f32x4.mul(v128.load(x, 48), v128.load(w, 48)));
    }
    a = f32x4.add(f32x4.add(a, b), f32x4.add(c, d));
    a = f32x4.add(a, v128.shuffle<f32>(a, a, 2, 3, 0, 1));
    store<f32>(out + 4 * i, f32x4.extract_lane(a, 0) + f32x4.extract_lane(a, 1));
    phase += rest;
    const carry = <usize>(phase >= up);
    phase -= carry * up;
    samples += 4 * (whole + carry);
  }
}

/**
 * Filters `count` rows of `cols` floats down their columns, once for each of `orders` filters of `taps` weights, and
 * lays the results of a row side by side. Sums are rounded to single precision at every tap. It works on four columns
 * at a time, and so reads and writes up to three values too far, which the next results cover.
 */
export function filterRows(
  input: usize,
  cols: usize,
  count: usize,
  filters: usize,
  orders: usize,
  taps: usize,
  out: usize,
): void {
  const rowBytes: usize = 4 * cols;
  for (const end = input + count * rowBytes; input < end; input += rowBytes) {
    for (let filter = filters; filter < filters + 8 * taps * orders; filter += 8 * taps, out += rowBytes) {
      for (let col: usize = 0; col < rowBytes; col += VECTOR) {
        let low = f32x4.splat(0);
        let high = low;
        for (let w = filter, x = input + col; w < filter + 8 * taps; w += 8, x += rowBytes) {
          if (load<f64>(w) === 0) continue;
          low = addWeighted(low, v128.load64_zero(x), v128.load64_splat(w));
          high = addWeighted(high, v128.load64_zero(x, 8), v128.load64_splat(w));
        }
        v128.store(out + col, v128.shuffle<f32>(low, high, 0, 1, 4, 5));
      }
    }
  }
}

function addWeighted(sum: v128, values: v128, weight: v128): v128 {
  const product = f64x2.mul(weight, f64x2.promote_low_f32x4(values));
  return f32x4.demote_f64x2_zero(f64x2.add(f64x2.promote_low_f32x4(sum), product));
}
