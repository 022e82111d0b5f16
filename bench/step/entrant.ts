// What each library gives a trial, and what the peers need in order to repeat our step.
import type { Matrix } from '../../src/base/matrix.ts';
import { parametersOf } from '../../src/network/analyse.ts';
import { BATCH_SIZE, BENCH_UPDATE, type Problem, type Stepper } from '../../src/analysis/benchmark.ts';

export interface Entrant extends Stepper {
  /** The adapter or the threads in use. */
  readonly detail: string;
}

export type Layer<T> = { weights: T; bias: T };

const { learningRate, momentum, weightDecay } = BENCH_UPDATE;

/** NERV's, with G summed over the batch: V ← momentum·V + G, P ← P − step·V, and then for weights P ← (1 − decay)·P. */
export const RULE = {
  momentum,
  step: (learningRate * (1 - momentum)) / BATCH_SIZE,
  decay: learningRate * weightDecay,
};

/** The starting values of the affine layers, from the input on. */
export function startingLayers<T>(problem: Problem, convert: (matrix: Matrix) => T): Layer<T>[] {
  const values = problem.parameters();
  const [weights, biases] = ['weights', 'bias'].map((wanted) =>
    parametersOf(problem.network)
      .filter(({ role }) => role === wanted)
      .map(({ id }) => convert(values.get(id)!)),
  );
  return weights.map((matrix, i) => ({ weights: matrix, bias: biases[i] }));
}

export function threadCount(threads: number): string {
  return threads === 1 ? '1 thread' : `${threads} threads`;
}
