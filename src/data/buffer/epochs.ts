import { UserError } from '../../base/errors.ts';
import type { Augmenter } from '../augment/augmenter.ts';
import { isAugmenting } from '../augment/options.ts';
import { longestFrom, meanFrom } from '../augment/timing.ts';
import type { ScanSummary } from '../check/scan.ts';
import type { BufferOptions } from '../types.ts';
import type { Source, ScannedSet } from './corpus.ts';

/** What a buffer reads in each epoch, and what it must know of them all beforehand. */
export interface Epochs {
  /** Of the corpus's utterances as they are stored. */
  readonly lengths: Int32Array;
  /** Set with augmentation: the most frames that an utterance can have. */
  readonly longest?: number;
  /** About how many times as many frames an epoch has. */
  readonly growth: number;
  sourceFor(epoch: number): Promise<Source>;
}

export function epochsOf(scanned: ScannedSet, { augmentation, seed }: BufferOptions): Epochs {
  const { set, scan } = scanned;
  const { utterances } = scan;
  const lengths = utterances.map((utterance) => set.lengths[utterance]);
  if (!augmentation || !isAugmenting(augmentation)) {
    const source = { utterances, lengths: set.lengths, streams: set.streams, select: set.select.bind(set) };
    return { lengths, growth: 1, sourceFor: async () => source };
  }
  if (set.index.contextLimit)
    throw new UserError(
      'Ready-made examples cannot have “Augmentation”. Turn it off, or give the features and their labels.',
    );
  const words = wordClipsOf(scan);
  const framesOf = (own: Int32Array, areWords: boolean): number =>
    own.reduce((frames, utterance) => frames + meanFrom(set.lengths[utterance], areWords, augmentation), 0);
  const share =
    augmentation.negatives / Math.max(1, new Set(words.map((utterance) => scan.soleClassOf(utterance))).size);
  const frames = framesOf(utterances, false) - framesOf(words, false) + (1 + share) * framesOf(words, true);
  const count = utterances.length + Math.round(share * words.length);
  let augmenter: Promise<Augmenter> | undefined;
  return {
    lengths,
    longest: longestFrom(
      lengths.reduce((most, length) => Math.max(most, length), 0),
      augmentation,
    ),
    growth: frames / scan.frames,
    async sourceFor(epoch) {
      augmenter ??= import('../augment/augmenter.ts').then((module) =>
        module.Augmenter.create(scanned, augmentation, seed),
      );
      return (await augmenter).epoch(epoch, count);
    },
  };
}

/** With one label a recording: those that are not of the first class, which is a keyword model's `_unknown_`. */
export function wordClipsOf(scan: ScanSummary): Int32Array {
  return scan.oneLabelEach
    ? scan.utterances.filter((utterance) => scan.soleClassOf(utterance) > 0)
    : new Int32Array(0);
}
