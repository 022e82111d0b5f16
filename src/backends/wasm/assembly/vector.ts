// Arithmetic on four floats at a time.

/** a·b + c. In the build with relaxed SIMD it is one instruction, and rounds once. */
export function multiplyAdd(a: v128, b: v128, c: v128): v128 {
  return ASC_FEATURE_RELAXED_SIMD ? f32x4.relaxed_madd(a, b, c) : f32x4.add(f32x4.mul(a, b), c);
}

/** Below this, e^x is taken as 0. It is well above float32's limit, as subnormal products are slow on many CPUs. */
const LEAST_EXPONENT: f32 = -60;

/** e^x for x ≤ 0, to a relative error of about 2e-7. NaN stays NaN. */
export function exp(x: v128): v128 {
  // Adding 1.5·2²³ rounds x / ln 2 to a whole number n, and leaves n + 127 in the low bits.
  const magic = f32x4.splat(12582912 + 127);
  const biased = multiplyAdd(x, f32x4.splat(<f32>Math.LOG2E), magic);
  const n = f32x4.sub(biased, magic);
  // r = x − n·ln 2, with ln 2 in two parts so that the first product is exact.
  const r = multiplyAdd(n, f32x4.splat(2.1219444e-4), multiplyAdd(n, f32x4.splat(-0.693359375), x));
  let series = multiplyAdd(f32x4.splat(1.0 / 720), r, f32x4.splat(1.0 / 120));
  series = multiplyAdd(series, r, f32x4.splat(1.0 / 24));
  series = multiplyAdd(series, r, f32x4.splat(1.0 / 6));
  series = multiplyAdd(series, r, f32x4.splat(0.5));
  series = multiplyAdd(series, r, f32x4.splat(1));
  series = multiplyAdd(series, r, f32x4.splat(1));
  return v128.andnot(f32x4.mul(series, i32x4.shl(biased, 23)), f32x4.lt(x, f32x4.splat(LEAST_EXPONENT)));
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
