import type { Parameters } from '../network/initialise.ts';
import type { Schedule } from './schedule.ts';

/**
 * How many epochs the final model's average holds once this one is in it; 0 if it has no part there.
 * Only the cosine schedule knows beforehand which epochs will be its last.
 */
export function averagedBy({ kind, epochs, average }: Schedule, epoch: number): number {
  return kind === 'cosine' && average > 1 && epoch <= epochs
    ? Math.max(0, epoch - Math.max(0, epochs - average))
    : 0;
}

/** The mean of `count` sets of weights, given that of all but the last. */
export function meanWith(last: Parameters, count: number, earlier: Parameters = last): Parameters {
  return new Map(
    Array.from(earlier, ([id, matrix]) => {
      const { data } = last.get(id)!;
      return [id, { ...matrix, data: matrix.data.map((mean, i) => mean + (data[i] - mean) / count) }];
    }),
  );
}
