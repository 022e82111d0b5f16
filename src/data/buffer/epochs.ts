import { UserError } from '../../base/errors.ts';
import type { Augmenter } from '../augment/augmenter.ts';
import { isAugmenting } from '../augment/options.ts';
import { longestFrom, meanFrom } from '../augment/timing.ts';
import type { BufferOptions } from '../types.ts';
import type { Source, Stock } from './corpus.ts';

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

export function epochsOf(stock: Stock, { augmentation, seed }: BufferOptions): Epochs {
  const { set, scan } = stock;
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
  const count = Math.round(utterances.length * (1 + augmentation.negatives));
  let augmenter: Promise<Augmenter> | undefined;
  return {
    lengths,
    longest: longestFrom(
      lengths.reduce((most, length) => Math.max(most, length), 0),
      augmentation,
    ),
    growth: lengths.reduce((frames, length) => frames + meanFrom(length, augmentation), 0) / scan.frames,
    async sourceFor(epoch) {
      augmenter ??= import('../augment/augmenter.ts').then((module) =>
        module.Augmenter.create(stock, augmentation, seed),
      );
      return (await augmenter).epoch(epoch, count);
    },
  };
}
