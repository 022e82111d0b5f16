import { Random } from '../../base/random.ts';
import type { Dataset } from '../../data/types.ts';

/**
 * A hash of what the network would be fed: classes, each set's counts, and the features' moments.
 * Paths have no part in it, for one path may come to mean another file, and one file get another path.
 */
export function identityOf({ frontEnd, classes, streams, report }: Dataset): number {
  // Sequence training opens no test set, and must be able to go on from a run that did.
  const sets = report.sets
    .filter(({ name }) => name !== 'test')
    .map(({ name, utterances, frames, histogram }) => [name, utterances, frames, histogram]);
  return new Random(0, JSON.stringify([frontEnd, classes, streams, sets])).below(2 ** 32);
}
