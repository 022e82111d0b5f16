// A network and AdamW on padded batches, written once for jax-js and TF.js. Signals are utterances × time × width.
import { UserError } from '../../src/base/errors.ts';
import { range, sum } from '../../src/base/lists.ts';
import { rotaryAngles } from '../../src/base/rotary.ts';
import { coefficientsOf } from '../../src/train/update-rule.ts';
import type { Geometry, PaddedProblem, PeerLayer } from './padded.ts';

export interface Shaped {
  readonly shape: readonly number[];
}

type Unary = 'sqrt' | 'sigmoid' | 'tanh' | 'relu' | 'gelu' | 'swish' | 'logSoftmax';
type Binary = 'add' | 'sub' | 'mul' | 'div' | 'maximum';

/** What a library gives, each by its own primitive. None of them frees its arguments. */
export interface Arrays<T> extends Record<Unary, (x: T) => T>, Record<Binary, (x: T, y: T | number) => T> {
  constant(values: Float32Array, shape: number[]): T;
  sum(x: T, axes?: number[], keepDims?: boolean): T;
  reshape(x: T, shape: number[]): T;
  split(x: T, parts: number, axis: number): T[];
  concat(parts: T[], axis: number): T;
  matMul(x: T, weights: T): T;
  /** The kernel is taps × inputs × outputs. */
  convolve(x: T, kernel: T, geometry: Geometry): T;
  /** The kernel is taps × width. */
  depthwise(x: T, kernel: T, geometry: Geometry): T;
  /** Queries, keys and values are utterances × time × heads × size. The bias is added to the scores of each head. */
  attend(queries: T, keys: T, values: T, bias: T): T;
}

/** The trained parameters, and Adam's running means of their gradients and of the squares. */
export type State<T> = { weights: T[]; means: T[]; squares: T[] };

export type Dropout<T> = (x: T, rate: number) => T;
type Apply<T> = (inputs: T[], parameters: Record<string, T>, dropout: Dropout<T>) => T;

const HIDDEN = -1e9;

export class Model<T extends Shaped> {
  readonly start: State<T>;
  readonly #xp: Arrays<T>;
  readonly #problem: PaddedProblem;
  readonly #values: T[];
  readonly #trained: number[];
  readonly #applies: Apply<T>[];
  readonly #targets: T;

  constructor(xp: Arrays<T>, problem: PaddedProblem) {
    const { parameters, layers, labels, lengths, smoothing } = problem;
    this.#xp = xp;
    this.#problem = problem;
    this.#values = parameters.map(({ data, rows, cols }) =>
      xp.constant(data, rows > 1 ? [rows, cols] : [cols]),
    );
    this.#trained = range(parameters.length).filter((i) => parameters[i].trained);
    this.#applies = layers.map((layer) => this.#compile(layer));
    const classes = layers.at(-1)!.width;
    this.#targets = this.#table([lengths.length, labels.length / lengths.length, classes], (i) => {
      const label = labels[Math.floor(i / classes)];
      return label < 0 ? 0 : smoothing / classes + (1 - smoothing) * Number(label === i % classes);
    });
    const weights = this.#trained.map((i) => this.#values[i]);
    const zeros = (): T[] => weights.map(({ shape }) => this.#table([...shape], () => 0));
    this.start = { weights, means: zeros(), squares: zeros() };
  }

  /** Summed over the rows that count. */
  loss(weights: T[], dropout: Dropout<T>): T {
    const xp = this.#xp;
    const values = [...this.#values];
    this.#trained.forEach((place, i) => (values[place] = weights[i]));
    const signals = new Map<string, T>();
    for (const [i, { id, inputs, parameters }] of this.#problem.layers.entries()) {
      const own = Object.fromEntries(Object.entries(parameters).map(([key, place]) => [key, values[place]]));
      signals.set(
        id,
        this.#applies[i](
          inputs.map((input) => signals.get(input)!),
          own,
          dropout,
        ),
      );
    }
    const scores = signals.get(this.#problem.layers.at(-1)!.id)!;
    return xp.mul(xp.sum(xp.mul(xp.logSoftmax(scores), this.#targets)), -1);
  }

  /** What varies from one update to the next: Adam's step and its epsilon. */
  scheduleAt(age: number): [T, T] {
    const { update, lengths } = this.#problem;
    const frames = sum(lengths);
    const { step, epsilon } = coefficientsOf(update, {
      rate: update.learningRate,
      batchSize: frames,
      frames,
      age,
    });
    return [this.#table([], () => step), this.#table([], () => epsilon)];
  }

  update({ weights, means, squares }: State<T>, gradients: T[], [step, epsilon]: [T, T]): State<T> {
    const { add, sub, mul, div, sqrt } = this.#xp;
    const { learningRate, weightDecay, momentum, beta2 } = this.#problem.update;
    const next: State<T> = { weights: [], means: [], squares: [] };
    for (const [i, gradient] of this.#clipped(gradients).entries()) {
      const { decays } = this.#problem.parameters[this.#trained[i]];
      next.means[i] = add(mul(means[i], momentum), mul(gradient, 1 - momentum));
      next.squares[i] = add(mul(squares[i], beta2), mul(mul(gradient, gradient), 1 - beta2));
      const move = div(mul(next.means[i], step), add(sqrt(next.squares[i]), epsilon));
      next.weights[i] = sub(decays ? mul(weights[i], 1 - learningRate * weightDecay) : weights[i], move);
    }
    return next;
  }

  #clipped(gradients: T[]): T[] {
    const xp = this.#xp;
    const limit = this.#problem.update.clipNorm * sum(this.#problem.lengths);
    if (limit === 0) return gradients;
    const norm = xp.sqrt(gradients.map((x) => xp.sum(xp.mul(x, x))).reduce((x, y) => xp.add(x, y)));
    const excess = xp.maximum(xp.div(norm, limit), 1);
    return gradients.map((x) => xp.div(x, excess));
  }

  #table(shape: number[], valueAt: (index: number) => number): T {
    const length = shape.reduce((x, y) => x * y, 1);
    return this.#xp.constant(
      Float32Array.from({ length }, (_, i) => valueAt(i)),
      shape,
    );
  }

  #lengths(stride: number): number[] {
    return this.#problem.lengths.map((length) => Math.ceil(length / stride));
  }

  /** 1 in the rows that count, and 0 in the padding. */
  #mask(stride: number): T {
    const lengths = this.#lengths(stride);
    const [time] = lengths;
    return this.#table([lengths.length, time, 1], (i) => Number(i % time < lengths[Math.floor(i / time)]));
  }

  #affine(x: T, weights: T, bias: T | undefined): T {
    const { reshape, matMul } = this.#xp;
    const [count, time, width] = x.shape;
    return reshape(this.#biased(matMul(reshape(x, [count * time, width]), weights), bias), [count, time, -1]);
  }

  #biased(x: T, bias: T | undefined): T {
    return bias ? this.#xp.add(x, bias) : x;
  }

  /** Makes the layer's constants, which are then not part of a step. */
  #compile(layer: PeerLayer): Apply<T> {
    const xp = this.#xp;
    const { type, options, width, stride } = layer;
    const normalised = (x: T, mean: (y: T) => T, { gain, bp }: Record<string, T>): T => {
      const centred = xp.sub(x, mean(x));
      const deviation = xp.sqrt(xp.add(mean(xp.mul(centred, centred)), options.epsilon));
      return xp.add(xp.mul(xp.div(centred, deviation), gain), bp);
    };
    switch (type) {
      case 'features': {
        const { features, lengths } = this.#problem;
        const input = xp.constant(features, [lengths.length, lengths[0], width]);
        return () => input;
      }
      case 'bias':
        return ([x], { bias }) => xp.add(x, bias);
      case 'window':
        return ([x], { window }) => xp.mul(x, window);
      case 'affine':
        return ([x], { ltp, bp }) => this.#affine(x, ltp, bp);
      case 'relu':
      case 'gelu':
      case 'swish':
        return ([x]) => xp[type](x);
      case 'glu':
        return ([x]) => {
          const [value, gate] = xp.split(x, 2, 2);
          return xp.mul(value, xp.sigmoid(gate));
        };
      case 'dropout':
        return ([x], _, dropout) => dropout(x, options.rate);
      case 'combiner':
        return (inputs) =>
          inputs
            .map((x, i) => (options.lambda[i] === 1 ? x : xp.mul(x, options.lambda[i])))
            .reduce((x, y) => xp.add(x, y));
      case 'layerNorm':
        return ([x], own) => normalised(x, (y) => xp.div(xp.sum(y, [2], true), width), own);
      case 'batchNorm': {
        const [mask, rows] = [this.#mask(stride), sum(this.#lengths(stride))];
        return ([x], own) => normalised(x, (y) => xp.div(xp.sum(xp.mul(y, mask), [0, 1]), rows), own);
      }
      case 'convolution': {
        const mask = this.#mask(stride / options.stride);
        return ([x], { ltp, bp }) =>
          this.#biased(xp.convolve(xp.mul(x, mask), xp.reshape(ltp, [options.taps, -1, width]), options), bp);
      }
      case 'depthwise': {
        const mask = this.#mask(stride);
        return ([x], { ltp, bp }) => this.#biased(xp.depthwise(xp.mul(x, mask), ltp, options), bp);
      }
      case 'lstm':
        return this.#lstm(layer);
      case 'attention':
        return this.#attention(layer);
      default:
        throw new UserError(`the peers have no ${type} layer here`);
    }
  }

  /** Neither library has a loop over time, so it is unrolled. As in ours, the input's product stays outside it. */
  #lstm({ options: { direction }, stride }: PeerLayer): Apply<T> {
    const xp = this.#xp;
    const lengths = this.#lengths(stride);
    const [count, time, shortest] = [lengths.length, lengths[0], lengths.at(-1)!];
    const masks = range(time).map((t) => this.#table([count, 1], (i) => Number(t < lengths[i])));
    const run = (x: T, own: Record<string, T>, prefix: string, reversed: boolean): T => {
      const sources = xp.split(this.#affine(x, own[`${prefix}ltp`], own[`${prefix}bp`]), time, 1);
      const outputs: T[] = [];
      let [hidden, cell]: (T | undefined)[] = [];
      for (const t of reversed ? range(time).toReversed() : range(time)) {
        const source = xp.reshape(sources[t], [count, -1]);
        const gates = hidden ? xp.add(source, xp.matMul(hidden, own[`${prefix}recurrent`])) : source;
        const [input, forget, candidate, output] = xp.split(gates, 4, 1);
        const fresh = xp.mul(xp.sigmoid(input), xp.tanh(candidate));
        cell = cell ? xp.add(xp.mul(xp.sigmoid(forget), cell), fresh) : fresh;
        if (reversed && t >= shortest) cell = xp.mul(cell, masks[t]);
        hidden = xp.mul(xp.sigmoid(output), xp.tanh(cell));
        outputs[t] = hidden;
      }
      return xp.reshape(xp.concat(outputs, 1), [count, time, -1]);
    };
    return ([x], own) =>
      direction === 'both'
        ? xp.concat([run(x, own, '', false), run(x, own, 'reverse_', true)], 2)
        : run(x, own, '', direction === 'backward');
  }

  /** With rotary positions. */
  #attention({ options: { heads, left, right }, width, stride }: PeerLayer): Apply<T> {
    const xp = this.#xp;
    const lengths = this.#lengths(stride);
    const [count, time, size] = [lengths.length, lengths[0], width / heads];
    const [before, after] = [left, right].map((rows) => (rows === 'all' ? time : rows));
    const bias = this.#table([count, 1, time, time], (i) => {
      const [key, query] = [i % time, Math.floor(i / time) % time];
      return key < lengths[Math.floor(i / time ** 2)] && key >= query - before && key <= query + after
        ? 0
        : HIDDEN;
    });
    const angles = rotaryAngles(time, size);
    const [cosines, sines] = [0, 1].map((part) =>
      this.#table(
        [time, width / 2, 1],
        (i) => angles[Math.floor((2 * i) / width) * size + ((2 * i) % size) + part],
      ),
    );
    const rotated = (x: T): T => {
      const [a, b] = xp.split(xp.reshape(x, [count, time, width / 2, 2]), 2, 3);
      const { add, sub, mul } = xp;
      return xp.concat([sub(mul(a, cosines), mul(b, sines)), add(mul(a, sines), mul(b, cosines))], 3);
    };
    const inHeads = (x: T): T => xp.reshape(x, [count, time, heads, size]);
    return ([x], own) => {
      const [queries, keys, values] = xp.split(this.#affine(x, own.ltp, own.bp), 3, 2);
      const mixed = xp.attend(inHeads(rotated(queries)), inHeads(rotated(keys)), inHeads(values), bias);
      return this.#affine(xp.reshape(mixed, [count, time, width]), own.out_ltp, own.out_bp);
    };
  }
}
