// Mixed precision: the f16 copies that gemms read, and the loss scale by which those of gradients are multiplied.

const HALF_MAX = vec4f(65504.0);

{{#hasLoss}}
struct LossScale {
  // The largest gradient of recent steps. It is 0 before the first.
  peak: f32,
  // The bits of this step's largest, if that is a new peak. A maximum does not depend on the order of arrival.
  seen: atomic<u32>,
}

// What is left of the peak after a step. It halves in 69, so that a run of easy batches does not raise the scale.
const PEAK_KEPT = 0.99;

// The scale is a power of two, which rounds nothing. It brings the peak to 2¹⁰ or just under, leaving room for a 64-fold rise.
fn scaleExponent() -> i32 {
  let peak = loss[0].peak;
  return select(0, clamp(10 - frexp(peak).exp, -60, 60), peak > 0.0);
}
{{/hasLoss}}

{{#copy}}
{{#isGradient}}
// A gradient that rises further is cut off, for one step. The update has no need to wait for a check, and stays fused.
fn toHalf(x: vec4f) -> vec4h {
  let size = abs(x);
  let largest = max(max(size.x, size.y), max(size.z, size.w));
  if (largest > PEAK_KEPT * loss[0].peak) { atomicMax(&loss[0].seen, bitcast<u32>(largest)); }
  return vec4h(clamp(x * ldexp(1.0, scaleExponent()), -HALF_MAX, HALF_MAX));
}
{{/isGradient}}
{{^isGradient}}
// A weight or signal that does not fit must stop the run. A plain conversion may give any value for it, and a
// sigmoid would hide an infinity.
fn toHalf(x: vec4f) -> vec4h {
  var nans = vec4u(0x7fc00000u);
  return vec4h(select(x, bitcast<vec4f>(nans), abs(x) > HALF_MAX));
}
{{/isGradient}}
{{/copy}}
