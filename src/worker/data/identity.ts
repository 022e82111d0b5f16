import { Random } from '../../base/random.ts';
import type { Dataset } from '../../data/types.ts';

/** Stored runs are known by a hash of these. What any further setting does shows in the moments and the counts. */
const HASHED = {
  frontEnd: 'cmvn deltas audio htk htkByStream labelFrom gapLabel tableColumns tableRows'.split(' '),
  audio:
    'features sampleRate frameLength frameShift windowType preemphasis snipEdges melBins lowFreq highFreq cepstra lifter useEnergy mean'.split(
      ' ',
    ),
};

/**
 * A hash of what the network would be fed: classes, each set's counts, and the features' moments.
 * Paths have no part in it, for one path may come to mean another file, and one file get another path.
 */
export function identityOf({ frontEnd, classes, streams, report }: Dataset): number {
  // Sequence training opens no test set, and must be able to go on from a run that did.
  const sets = report.sets
    .filter(({ name }) => name !== 'test')
    .map(({ name, utterances, frames, histogram }) => [name, utterances, frames, histogram]);
  return new Random(0, JSON.stringify([hashed(frontEnd), classes, streams, sets])).below(2 ** 32);
}

function hashed(frontEnd: Dataset['frontEnd']): object {
  const only = (keys: readonly string[], settings: object): object =>
    Object.fromEntries(Object.entries(settings).filter(([key]) => keys.includes(key)));
  const { audio } = frontEnd;
  return only(HASHED.frontEnd, audio ? { ...frontEnd, audio: only(HASHED.audio, audio) } : frontEnd);
}
