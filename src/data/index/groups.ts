import { sum } from '../../base/lists.ts';
import type { MatchedSet } from '../check/match.ts';

/** Values read at one go: 8 MB of frames. */
export const GROUP_VALUES = 1 << 21;
/** The objects that describe an utterance while it is read take about as much memory as this many values. */
const OVERHEAD = 256;

/** Cuts a list of utterances into groups whose frames and labels are worth one round of reads. */
export function* readingGroups(set: MatchedSet, utterances: Int32Array): Generator<number[], void> {
  const width = sum(Array.from(set.streams.values(), (stream) => stream.width));
  let group: number[] = [];
  let values = 0;
  for (const utterance of utterances) {
    const size = set.lengths[utterance] * width + set.index.labels.bytes(utterance) + OVERHEAD;
    if (group.length > 0 && values + size > GROUP_VALUES) {
      yield group;
      [group, values] = [[], 0];
    }
    group.push(utterance);
    values += size;
  }
  if (group.length > 0) yield group;
}
