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
