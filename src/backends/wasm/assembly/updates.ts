// The updates. A pointwise function's constants are its parameter's rate and decay factors.
// The loops test at their ends: V8 makes better code of that, by 5 % of a step at batches of 32.
import { params, Pointwise } from './records';
import { lanes, multiplyAdd } from './vector';

const NEGLIGIBLE = memory.data<f32>([1e-30]);

export function sgd(
  pointwise: Pointwise,
  gradient: usize,
  parameter: usize,
  bytes: usize,
  velocity: usize,
): void {
  const momentum = f32x4.splat(params.momentum);
  const step = f32x4.splat(pointwise.constant * params.step);
  const before = f32x4.splat(pointwise.secondConstant * params.decayBefore);
  const after = f32x4.splat(-pointwise.secondConstant * params.decayAfter);
  const least = lanes(NEGLIGIBLE);
  let i: usize = 0;
  do {
    const v = multiplyAdd(momentum, v128.load(velocity + i), v128.load(gradient + i));
    v128.store(velocity + i, flush(v, least));
    inline.always(descend(parameter + i, f32x4.mul(step, v), before, after));
    i += 16;
  } while (i < bytes);
}

export function adam(
  pointwise: Pointwise,
  gradient: usize,
  parameter: usize,
  bytes: usize,
  mean: usize,
  square: usize,
): void {
  const beta1 = f32x4.splat(params.momentum);
  const beta2 = f32x4.splat(params.beta2);
  const share1 = f32x4.splat(1 - params.momentum);
  const share2 = f32x4.splat(1 - params.beta2);
  const epsilon = f32x4.splat(params.epsilon);
  const step = f32x4.splat(pointwise.constant * params.step);
  const before = f32x4.splat(pointwise.secondConstant * params.decayBefore);
  const after = f32x4.splat(-pointwise.secondConstant * params.decayAfter);
  const least = lanes(NEGLIGIBLE);
  let i: usize = 0;
  do {
    const g = v128.load(gradient + i);
    const m = multiplyAdd(beta1, v128.load(mean + i), f32x4.mul(share1, g));
    const s = multiplyAdd(beta2, v128.load(square + i), f32x4.mul(share2, f32x4.mul(g, g)));
    v128.store(mean + i, flush(m, least));
    v128.store(square + i, flush(s, least));
    const move = f32x4.div(f32x4.mul(step, m), f32x4.add(f32x4.sqrt(s), epsilon));
    inline.always(descend(parameter + i, move, before, after));
    i += 16;
  } while (i < bytes);
}

/** A dead unit's running sums would dwindle to subnormal numbers and stay there, making the update three times slower. */
function flush(x: v128, least: v128): v128 {
  return v128.andnot(x, f32x4.lt(f32x4.abs(x), least));
}

/** Decay is subtracted, because 1 − decay would round most of a small one away. `after` is negated. */
function descend(parameter: usize, move: v128, before: v128, after: v128): void {
  const p = v128.load(parameter);
  const moved = f32x4.sub(p, multiplyAdd(before, p, move));
  v128.store(parameter, multiplyAdd(after, moved, moved));
}
