// The pointwise functions of ../../pointwise.ts, each over a run of whole vectors. `to` may be `from`.
import { GOLDEN, LOG_FLOOR } from '../../constants';
import { params } from './records';
import { exp, lanes, multiplyAdd, ONE, SIGN_BIT } from './vector';

export function clear(to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(to + i, f32x4.splat(0));
}

export function copy(from: usize, to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(to + i, v128.load(from + i));
}

export function add(from: usize, to: usize, bytes: usize, operand: usize, factor: f32): void {
  const k = f32x4.splat(factor);
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(to + i, multiplyAdd(k, v128.load(operand + i), v128.load(from + i)));
}

export function multiply(from: usize, to: usize, bytes: usize, operand: usize): void {
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(to + i, f32x4.mul(v128.load(from + i), v128.load(operand + i)));
}

export function scale(from: usize, to: usize, bytes: usize, factor: f32): void {
  const k = f32x4.splat(factor);
  for (let i: usize = 0; i < bytes; i += 16) v128.store(to + i, f32x4.mul(v128.load(from + i), k));
}

export function sigmoid(from: usize, to: usize, bytes: usize): void {
  const one = lanes(ONE);
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(from + i);
    const e = inline.always(exp(v128.or(x, lanes(SIGN_BIT))));
    v128.store(to + i, f32x4.div(v128.bitselect(e, one, i32x4.shr_s(x, 31)), f32x4.add(one, e)));
  }
}

export function sigmoidDerivative(from: usize, to: usize, bytes: usize, output: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const y = v128.load(output + i);
    v128.store(to + i, f32x4.mul(f32x4.mul(v128.load(from + i), y), f32x4.sub(lanes(ONE), y)));
  }
}

export function tanh(from: usize, to: usize, bytes: usize): void {
  const one = lanes(ONE);
  const sign = lanes(SIGN_BIT);
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(from + i);
    const e = inline.always(exp(v128.or(f32x4.add(x, x), sign)));
    v128.store(to + i, v128.or(f32x4.div(f32x4.sub(one, e), f32x4.add(one, e)), v128.and(x, sign)));
  }
}

export function tanhDerivative(from: usize, to: usize, bytes: usize, output: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const y = v128.load(output + i);
    v128.store(to + i, f32x4.mul(v128.load(from + i), f32x4.sub(lanes(ONE), f32x4.mul(y, y))));
  }
}

export function relu(from: usize, to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(to + i, f32x4.pmax(v128.load(from + i), f32x4.splat(0)));
}

export function reluDerivative(from: usize, to: usize, bytes: usize, output: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    v128.store(to + i, v128.and(v128.load(from + i), f32x4.gt(v128.load(output + i), f32x4.splat(0))));
  }
}

export function log(from: usize, to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 4) {
    const x = load<f32>(from + i);
    store<f32>(to + i, x <= f32.MIN_NORMAL_VALUE ? <f32>LOG_FLOOR : Mathf.log(x));
  }
}

export function logDerivative(from: usize, to: usize, bytes: usize, input: usize): void {
  const least = f32x4.splat(f32.MIN_NORMAL_VALUE);
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(input + i);
    v128.store(to + i, v128.andnot(f32x4.div(v128.load(from + i), x), f32x4.le(x, least)));
  }
}

/** `index` is that of the run's first value. */
export function dropout(from: usize, to: usize, bytes: usize, index: i32, rate: f32, salt: u32): void {
  const golden = i32x4.splat(<i32>GOLDEN);
  const threshold = f32x4.splat(rate * 16777216);
  const gain = f32x4.splat(1 / (1 - rate));
  const indices = i32x4.add(i32x4.splat(index), i32x4(0, 1, 2, 3));
  let counters = i32x4.add(mix(i32x4.splat(params.random + salt)), i32x4.mul(indices, golden));
  for (let i: usize = 0; i < bytes; i += 16) {
    const draw = f32x4.convert_i32x4_s(i32x4.shr_u(inline.always(mix(counters)), 8));
    v128.store(to + i, v128.andnot(f32x4.mul(v128.load(from + i), gain), f32x4.lt(draw, threshold)));
    counters = i32x4.add(counters, i32x4.shl(golden, 2));
  }
}

const MIXERS = memory.data<u32>([0x85ebca6b, 0xc2b2ae35]);

/** `mix` of src/base/random.ts. */
function mix(word: v128): v128 {
  let x = i32x4.mul(v128.xor(word, i32x4.shr_u(word, 16)), lanes(MIXERS));
  x = i32x4.mul(v128.xor(x, i32x4.shr_u(x, 13)), lanes(MIXERS + 4));
  return v128.xor(x, i32x4.shr_u(x, 16));
}
