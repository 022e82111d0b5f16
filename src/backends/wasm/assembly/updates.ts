// The update stages. A stage's constants are its parameter's rate and decay factors.
import { knobs, Stage } from './records';
import { multiplyAdd } from './vector';

export function sgd(stage: Stage, gradient: usize, parameter: usize, bytes: usize, velocity: usize): void {
  const momentum = f32x4.splat(knobs.momentum);
  const step = f32x4.splat(stage.constant * knobs.step);
  const before = f32x4.splat(stage.secondConstant * knobs.decayBefore);
  const after = f32x4.splat(-stage.secondConstant * knobs.decayAfter);
  for (let i: usize = 0; i < bytes; i += 16) {
    const v = multiplyAdd(momentum, v128.load(velocity + i), v128.load(gradient + i));
    v128.store(velocity + i, v);
    inline.always(descend(parameter + i, f32x4.mul(step, v), before, after));
  }
}

export function adam(
  stage: Stage,
  gradient: usize,
  parameter: usize,
  bytes: usize,
  mean: usize,
  square: usize,
): void {
  const beta1 = f32x4.splat(knobs.momentum);
  const beta2 = f32x4.splat(knobs.beta2);
  const share1 = f32x4.splat(1 - knobs.momentum);
  const share2 = f32x4.splat(1 - knobs.beta2);
  const epsilon = f32x4.splat(knobs.epsilon);
  const step = f32x4.splat(stage.constant * knobs.step);
  const before = f32x4.splat(stage.secondConstant * knobs.decayBefore);
  const after = f32x4.splat(-stage.secondConstant * knobs.decayAfter);
  for (let i: usize = 0; i < bytes; i += 16) {
    const g = v128.load(gradient + i);
    const m = multiplyAdd(beta1, v128.load(mean + i), f32x4.mul(share1, g));
    const s = multiplyAdd(beta2, v128.load(square + i), f32x4.mul(share2, f32x4.mul(g, g)));
    v128.store(mean + i, m);
    v128.store(square + i, s);
    const move = f32x4.div(f32x4.mul(step, m), f32x4.add(f32x4.sqrt(s), epsilon));
    inline.always(descend(parameter + i, move, before, after));
  }
}

/** Decay is subtracted, because 1 − decay would round most of a small one away. `after` is negated. */
function descend(parameter: usize, move: v128, before: v128, after: v128): void {
  const p = v128.load(parameter);
  const moved = f32x4.sub(p, multiplyAdd(before, p, move));
  v128.store(parameter, multiplyAdd(after, moved, moved));
}
