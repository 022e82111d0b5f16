import { Random } from '../../base/random.ts';
import type { Validation } from '../config.ts';
import { UserError } from '../../base/errors.ts';
import { Keys } from '../index/keys.ts';
import type { SetIndex } from '../index/set-index.ts';

/** With fewer speakers, one of them is too large a part of the data, and too little like the rest. */
const ENOUGH_SPEAKERS = 10;

export interface Split {
  readonly by: 'speaker' | 'utterance';
  readonly train: Int32Array;
  readonly cv: Int32Array;
}

/** Splits whole speakers or utterances off for validation. Nothing if there are too few to split. */
export function splitOff(index: SetIndex, utterances: Int32Array, rule: Validation): Split | undefined {
  const speakers = new Keys();
  const speakerOf = utterances.map((utterance) => {
    const speaker = index.speakerOf(utterance);
    return speaker === undefined ? -1 : speakers.add(speaker);
  });
  const unknown = speakerOf.indexOf(-1);
  if (rule.splitBy === 'speaker' && unknown >= 0) {
    const key = index.keys.get(utterances[unknown]);
    throw new UserError(
      `The speaker of ${key} is not known. Give an utt2spk that has it, or split by utterance.`,
    );
  }
  // Ready-made examples overlap, so their "speaker", which is their utterance, always stays together.
  const enough =
    index.contextLimit !== undefined || (rule.splitBy === 'auto' && speakers.size >= ENOUGH_SPEAKERS);
  const by = rule.splitBy === 'speaker' || (enough && unknown < 0) ? 'speaker' : 'utterance';
  const units = by === 'speaker' ? speakers.size : utterances.length;
  if (units < 2) return undefined;
  const rank = new Random(rule.seed, 'validation').permutation(units);
  const held = Math.max(1, Math.round(units * rule.share));
  const isHeld = (i: number): boolean => rank[by === 'speaker' ? speakerOf[i] : i] < held;
  return {
    by: index.contextLimit ? 'utterance' : by,
    train: utterances.filter((_, i) => !isHeld(i)),
    cv: utterances.filter((_, i) => isHeld(i)),
  };
}
