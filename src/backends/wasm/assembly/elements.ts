// The pointwise functions of ../../pointwise.ts, each over a run of whole vectors. `to` may be `from`.
// Those that use `storePair` may run on for one vector.
import { GOLDEN, LOG_FLOOR } from '../../constants';
import { params } from './records';
import { exp, lanes, multiplyAdd, ONE, sigmoidOf, storePair, tanhOf } from './vector';

export function clear(to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(to + i, f32x4.splat(0));
}

export function copy(from: usize, to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(to + i, v128.load(from + i));
}

export function add(from: usize, to: usize, bytes: usize, operand: usize, factor: f32): void {
  const k = f32x4.splat(factor);
  for (let i: usize = 0; i < bytes; i += 32)
    storePair(
      to + i,
      multiplyAdd(k, v128.load(operand + i), v128.load(from + i)),
      multiplyAdd(k, v128.load(operand + i, 16), v128.load(from + i, 16)),
    );
}

export function multiply(from: usize, to: usize, bytes: usize, operand: usize): void {
  for (let i: usize = 0; i < bytes; i += 32)
    storePair(
      to + i,
      f32x4.mul(v128.load(from + i), v128.load(operand + i)),
      f32x4.mul(v128.load(from + i, 16), v128.load(operand + i, 16)),
    );
}

export function scale(from: usize, to: usize, bytes: usize, factor: f32): void {
  const k = f32x4.splat(factor);
  for (let i: usize = 0; i < bytes; i += 32)
    storePair(to + i, f32x4.mul(v128.load(from + i), k), f32x4.mul(v128.load(from + i, 16), k));
}

export function divide(from: usize, to: usize, bytes: usize, operand: usize): void {
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(to + i, f32x4.div(v128.load(from + i), v128.load(operand + i)));
}

export function equals(from: usize, to: usize, bytes: usize, operand: usize): void {
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(to + i, v128.and(lanes(ONE), f32x4.eq(v128.load(from + i), v128.load(operand + i))));
}

export function power(from: usize, to: usize, bytes: usize, exponent: f32, signed: bool): void {
  for (let i: usize = 0; i < bytes; i += 4) {
    const x = load<f32>(from + i);
    const size: f32 = x === 0 ? 0 : Mathf.pow(abs(x), exponent);
    store<f32>(to + i, signed ? copysign(size, x) : size);
  }
}

export function root(from: usize, to: usize, bytes: usize, epsilon: f32): void {
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(to + i, f32x4.sqrt(f32x4.add(v128.load(from + i), f32x4.splat(epsilon))));
}

export function track(from: usize, to: usize, bytes: usize, share: f32): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const old = v128.load(to + i);
    v128.store(to + i, multiplyAdd(f32x4.splat(share), f32x4.sub(v128.load(from + i), old), old));
  }
}

export function addProduct(sums: usize, bytes: usize, x: usize, y: usize): void {
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(sums + i, multiplyAdd(v128.load(x + i), v128.load(y + i), v128.load(sums + i)));
}

/** NaN wins. */
export function maximum(values: usize, bytes: usize, others: usize): void {
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(values + i, f32x4.max(v128.load(values + i), v128.load(others + i)));
}

export function sigmoid(from: usize, to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 32)
    storePair(
      to + i,
      inline.always(sigmoidOf(v128.load(from + i))),
      inline.always(sigmoidOf(v128.load(from + i, 16))),
    );
}

export function sigmoidDerivative(from: usize, to: usize, bytes: usize, output: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const y = v128.load(output + i);
    v128.store(to + i, f32x4.mul(f32x4.mul(v128.load(from + i), y), f32x4.sub(lanes(ONE), y)));
  }
}

export function tanh(from: usize, to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 32)
    storePair(
      to + i,
      inline.always(tanhOf(v128.load(from + i))),
      inline.always(tanhOf(v128.load(from + i, 16))),
    );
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

/** Abramowitz and Stegun's 26.2.17: the factor of |x|, and the series. Then −1/2, and 1 / √(2π). */
const NORMAL = memory.data<f32>([
  0.2316419, 1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.31938153, -0.5, 0.39894228,
]);

function normalDensity(x: v128): v128 {
  return f32x4.mul(inline.always(exp(f32x4.mul(f32x4.mul(x, x), lanes(NORMAL + 24)))), lanes(NORMAL + 28));
}

/** Φ(x), given the density there. */
function normalShare(x: v128, density: v128): v128 {
  const t = f32x4.div(lanes(ONE), multiplyAdd(f32x4.abs(x), lanes(NORMAL), lanes(ONE)));
  let series = multiplyAdd(lanes(NORMAL + 4), t, lanes(NORMAL + 8));
  series = multiplyAdd(series, t, lanes(NORMAL + 12));
  series = multiplyAdd(series, t, lanes(NORMAL + 16));
  series = multiplyAdd(series, t, lanes(NORMAL + 20));
  const tail = f32x4.mul(f32x4.mul(series, t), density);
  return v128.bitselect(tail, f32x4.sub(lanes(ONE), tail), i32x4.shr_s(x, 31));
}

function geluOf(x: v128): v128 {
  const density = inline.always(normalDensity(x));
  return f32x4.mul(x, inline.always(normalShare(x, density)));
}

function throughGelu(gradient: v128, x: v128): v128 {
  const density = inline.always(normalDensity(x));
  return f32x4.mul(gradient, multiplyAdd(x, density, inline.always(normalShare(x, density))));
}

export function gelu(from: usize, to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 32)
    storePair(
      to + i,
      inline.always(geluOf(v128.load(from + i))),
      inline.always(geluOf(v128.load(from + i, 16))),
    );
}

export function geluDerivative(from: usize, to: usize, bytes: usize, input: usize): void {
  for (let i: usize = 0; i < bytes; i += 32)
    storePair(
      to + i,
      inline.always(throughGelu(v128.load(from + i), v128.load(input + i))),
      inline.always(throughGelu(v128.load(from + i, 16), v128.load(input + i, 16))),
    );
}

function swishOf(x: v128): v128 {
  return f32x4.mul(x, inline.always(sigmoidOf(x)));
}

function throughSwish(gradient: v128, x: v128): v128 {
  const s = inline.always(sigmoidOf(x));
  return f32x4.mul(gradient, multiplyAdd(f32x4.mul(x, s), f32x4.sub(lanes(ONE), s), s));
}

export function swish(from: usize, to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 32)
    storePair(
      to + i,
      inline.always(swishOf(v128.load(from + i))),
      inline.always(swishOf(v128.load(from + i, 16))),
    );
}

export function swishDerivative(from: usize, to: usize, bytes: usize, input: usize): void {
  for (let i: usize = 0; i < bytes; i += 32)
    storePair(
      to + i,
      inline.always(throughSwish(v128.load(from + i), v128.load(input + i))),
      inline.always(throughSwish(v128.load(from + i, 16), v128.load(input + i, 16))),
    );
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
