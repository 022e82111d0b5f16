// The split of projects that were stored in format 1. Their runs must keep the cv set that they had.
import { Random } from '../../base/random.ts';
import type { Validation } from '../config.ts';
import { Keys } from '../index/keys.ts';
import type { SetIndex } from '../index/set-index.ts';
import type { Split } from './split.ts';

const ENOUGH_SPEAKERS = 10;

export function splitAsFormat1(index: SetIndex, utterances: Int32Array, rule: Validation): Split | undefined {
  const names = new Keys();
  const speakers = utterances.map((utterance) => {
    const speaker = index.speakerOf(utterance);
    return speaker === undefined ? -1 : names.add(speaker);
  });
  const enough =
    index.contextLimit !== undefined || (rule.splitBy === 'auto' && names.size >= ENOUGH_SPEAKERS);
  const grouped = rule.splitBy === 'speaker' || (enough && !speakers.includes(-1));
  const units = grouped ? names.size : utterances.length;
  if (units < 2) return undefined;
  const rank = new Random(rule.seed, 'validation').permutation(units);
  const held = Math.max(1, Math.round(units * rule.share));
  const cv = utterances.filter((_, i) => rank[grouped ? speakers[i] : i] < held);
  const by = grouped && !index.contextLimit ? 'speaker' : 'utterance';
  const heldOut = by === 'speaker' ? [...names.all()].filter((_, speaker) => rank[speaker] < held) : [];
  return {
    cv,
    report: { by, seed: rule.seed, heldOut, copies: 0, reason: '“Split and check as format 1 did” is on' },
  };
}
