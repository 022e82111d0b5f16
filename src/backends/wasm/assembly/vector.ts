// Arithmetic on four floats at a time.

/** a·b + c. In the build with relaxed SIMD it is one instruction, and rounds once. */
export function multiplyAdd(a: v128, b: v128, c: v128): v128 {
  return ASC_FEATURE_RELAXED_SIMD ? f32x4.relaxed_madd(a, b, c) : f32x4.add(f32x4.mul(a, b), c);
}

/**
 * A constant in every lane. Those that loops use are kept in memory, because V8 builds a literal vector anew at
 * each use, with three instructions.
 */
export function lanes(constant: usize): v128 {
  return v128.load32_splat(constant);
}

export const ONE = memory.data<f32>([1]);
export const SIGN_BIT = memory.data<u32>([0x80000000]);

/** Below this, e^x is taken as 0. It is well above float32's limit, as subnormal products are slow on many CPUs. */
const LEAST_EXPONENT = memory.data<f32>([-60]);
const LOG2_E = memory.data<f32>([1.44269504]);
/** Adding 1.5·2²³ rounds to a whole number n, and this leaves n + 127 in the low bits. */
const ROUNDER = memory.data<f32>([12582912 + 127]);
/** In two parts, so that the first times n is exact. */
const MINUS_LN2 = memory.data<f32>([-0.693359375, 2.1219444e-4]);
const TAYLOR = memory.data<f32>([1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5]);

/** e^x for x ≤ 0, as 2ⁿ·e^r, to a relative error of about 2e-7. NaN stays NaN. */
export function exp(x: v128): v128 {
  const rounder = lanes(ROUNDER);
  const biased = multiplyAdd(x, lanes(LOG2_E), rounder);
  const n = f32x4.sub(biased, rounder);
  const r = multiplyAdd(n, lanes(MINUS_LN2 + 4), multiplyAdd(n, lanes(MINUS_LN2), x));
  let series = multiplyAdd(lanes(TAYLOR), r, lanes(TAYLOR + 4));
  series = multiplyAdd(series, r, lanes(TAYLOR + 8));
  series = multiplyAdd(series, r, lanes(TAYLOR + 12));
  series = multiplyAdd(series, r, lanes(TAYLOR + 16));
  series = multiplyAdd(series, r, lanes(ONE));
  series = multiplyAdd(series, r, lanes(ONE));
  return v128.andnot(f32x4.mul(series, i32x4.shl(biased, 23)), f32x4.lt(x, lanes(LEAST_EXPONENT)));
}

export function total(x: v128): f32 {
  return (
    f32x4.extract_lane(x, 0) + f32x4.extract_lane(x, 1) + f32x4.extract_lane(x, 2) + f32x4.extract_lane(x, 3)
  );
}

/** The bytes in `count` floats, rounded up to whole vectors. */
export function vectorBytes(count: i32): usize {
  return <usize>((count + 3) & ~3) * 4;
}

/** Where V8 pairs vectors, it starts from two stores side by side, and makes all that leads to them 256 bits wide. */
export function storePair(to: usize, first: v128, second: v128): void {
  v128.store(to, first);
  v128.store(to, second, 16);
}

export function sigmoidOf(x: v128): v128 {
  const one = lanes(ONE);
  const e = inline.always(exp(v128.or(x, lanes(SIGN_BIT))));
  return f32x4.div(v128.bitselect(e, one, i32x4.shr_s(x, 31)), f32x4.add(one, e));
}

export function tanhOf(x: v128): v128 {
  const one = lanes(ONE);
  const sign = lanes(SIGN_BIT);
  const e = inline.always(exp(v128.or(f32x4.add(x, x), sign)));
  return v128.or(f32x4.div(f32x4.sub(one, e), f32x4.add(one, e)), v128.and(x, sign));
}

/** Of `count` floats, whatever lies after them. */
export function sumOf(values: usize, count: i32): f32 {
  const whole = count & ~3;
  let sums = f32x4.splat(0);
  for (let i = 0; i < whole; i += 4) sums = f32x4.add(sums, v128.load(values + 4 * i));
  let sum = total(sums);
  for (let i = whole; i < count; i++) sum += load<f32>(values + 4 * i);
  return sum;
}

export function dot(x: usize, y: usize, bytes: usize): f32 {
  let sums = f32x4.splat(0);
  for (let i: usize = 0; i < bytes; i += 16) sums = multiplyAdd(v128.load(x + i), v128.load(y + i), sums);
  return total(sums);
}

/** Sets a row's padding to a value that counts for nothing. The row must be this thread's alone. */
export function pad(values: usize, cols: i32, value: f32): void {
  for (let i = <usize>cols * 4; i < vectorBytes(cols); i += 4) store<f32>(values + i, value);
}
