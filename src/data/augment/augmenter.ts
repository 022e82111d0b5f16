// A training set as one epoch sees it. Everything is keyed by the seed, the epoch and the utterance's place in the set.
import { UserError } from '../../base/errors.ts';
import { getOrInsert, groupBy } from '../../base/lists.ts';
import { type Matrix, rowsOf, zeros } from '../../base/matrix.ts';
import { Random } from '../../base/random.ts';
import { carve, carved } from '../../base/slab.ts';
import { formatCount } from '../../base/units.ts';
import { oneHot, PosteriorBuilder } from '../../formats/kaldi/posteriors.ts';
import type { Source, ScannedSet } from '../buffer/corpus.ts';
import { wordClipsOf } from '../buffer/epochs.ts';
import { MAX_SEGMENT_FRAMES } from '../buffer/planner.ts';
import { MAIN_STREAM } from '../config.ts';
import { type FrameStore, NO_CONTEXT } from '../index/feature-store.ts';
import type { Selected } from '../selection.ts';
import { spreadOver } from '../text/transcripts.ts';
import { BLANK } from '../text/vocabulary.ts';
import { Acoustics } from './acoustics.ts';
import { meansOf } from './energies.ts';
import { framesRoundWord, wordIn, type WordSpan } from './words.ts';
import type { Augmentation } from './options.ts';
import { BACKGROUND, drawTiming, frameMap, type Timing } from './timing.ts';

/** Time masks get wider with their share: for a tenth of the frames, up to a tenth of this many. */
const MASK_SCALE = 200;
const BAND_MASKS = 2;
/** A short word that is cut up may still sound like itself in another accent, so such a negative example counts for less. */
const SHORT_CLIP = { frames: 70, weight: 0.35 };

/** One utterance of an epoch. */
export interface Variant {
  /** Its source's number in the index. */
  readonly source: number;
  readonly timing: Timing;
  randomFor(purpose: string): Random;
}

export class Augmenter {
  readonly #scanned: ScannedSet;
  readonly #options: Augmentation;
  readonly #seed: number;
  readonly #acoustics?: Acoustics;
  readonly #oneLabelEach: boolean;
  /** The utterances that negative examples are made from. */
  readonly #words: Int32Array;
  /** By utterance. Each is found in the main stream, which is read first, and holds for the others too. */
  readonly #spans = new Map<number, WordSpan>();

  static async create(scanned: ScannedSet, options: Augmentation, seed: number): Promise<Augmenter> {
    const { set, scan, audio, noise } = scanned;
    const long = scan.utterances.find((utterance) => set.lengths[utterance] > MAX_SEGMENT_FRAMES);
    if (long !== undefined) {
      throw new UserError(
        `"${set.index.keys.get(long)}" has more than ${formatCount(MAX_SEGMENT_FRAMES)} frames, which is the limit ` +
          'with “Augmentation”. Cut it into shorter utterances.',
      );
    }
    return new Augmenter(scanned, options, seed, audio && (await Acoustics.create(audio, noise)));
  }

  private constructor(scanned: ScannedSet, options: Augmentation, seed: number, acoustics?: Acoustics) {
    [this.#scanned, this.#options, this.#seed, this.#acoustics] = [scanned, options, seed, acoustics];
    [this.#oneLabelEach, this.#words] = [scanned.scan.oneLabelEach, wordClipsOf(scanned.scan)];
  }

  /** The set's utterances come first, and then the negative examples. */
  variant(epoch: number, number: number): Variant {
    const { set, scan } = this.#scanned;
    const randomFor = (purpose: string): Random => new Random(this.#seed, purpose, epoch, number);
    const random = randomFor('timing');
    const isNegative = number >= scan.utterances.length;
    const source = isNegative ? this.#words[random.below(this.#words.length)] : scan.utterances[number];
    const isWord = this.#oneLabelEach && scan.soleClassOf(source) > 0;
    const timing = drawTiming(
      this.#options,
      set.lengths[source],
      isNegative ? 'negative' : isWord ? 'word' : 'any',
      random,
    );
    // Only filterbanks can be emptied of their speech.
    const kind = timing.kind === 'background' && !this.#acoustics ? 'misspoken' : timing.kind;
    return { source, timing: { ...timing, kind }, randomFor };
  }

  /** The first `count` variants, by their numbers. */
  epoch(epoch: number, count: number): Source {
    const { set } = this.#scanned;
    const variantOf = (number: number): Variant => this.variant(epoch, number);
    const utterances = firstNumbers(count);
    const lengths = utterances.map((number) => variantOf(number).timing.length);
    const streams = Array.from(set.streams, ([name, reader]) => {
      return [name, reader.over(this.#storeOf(name, lengths, variantOf))] as const;
    });
    return {
      utterances,
      lengths,
      streams: new Map(streams),
      select: async (numbers, randomFor) => {
        const variants = numbers.map(variantOf);
        const selected = await set.select(
          variants.map(({ source }) => source),
          randomFor,
        );
        return selected.map((own, i) => this.#labelsOf(variants[i], own));
      },
    };
  }

  /** A stream's stored frames as the variant has them; and with `isDry`, before the room, the noise and the masks. */
  frames(variant: Variant, stored: Matrix, isMain: boolean, isDry = false): Matrix {
    const { timing, randomFor } = variant;
    const map = this.mapOf(variant, stored);
    const random = randomFor('acoustics');
    const acoustics = isMain ? this.#acoustics : undefined;
    const frames = acoustics?.dry(stored, map, timing, this.#options, random) ?? picked(stored, map, timing);
    if (isDry || !isMain) return frames;
    acoustics?.wet(frames, stored, timing, this.#options, random);
    mask(frames, this.#options, random);
    return frames;
  }

  /** For each of the variant's frames, the stored frame that it shows. */
  mapOf({ source, timing, randomFor }: Variant, stored: Matrix): Int32Array {
    if (!timing.isCropped && timing.kind !== 'misspoken') return frameMap(timing);
    const word = getOrInsert(this.#spans, source, () => wordIn(stored));
    return frameMap(timing, framesRoundWord(stored.rows, word, timing, randomFor('pieces')));
  }

  #storeOf(stream: string, lengths: Int32Array, variantOf: (number: number) => Variant): FrameStore {
    const { set } = this.#scanned;
    const store = set.index.streams.get(stream)!;
    const cols = set.streams.get(stream)!.storedWidth;
    return {
      has: () => true,
      frames: (number) => lengths[number],
      width: () => cols,
      margin: () => NO_CONTEXT,
      sourceOf: (number) => variantOf(number).source,
      read: (requests, _, visit) => {
        const wholes = Array.from(
          groupBy(requests, ({ utterance }) => utterance),
          ([number, parts]) => {
            const variant = variantOf(number);
            return {
              utterance: variant.source,
              first: 0,
              count: set.lengths[variant.source],
              variant,
              parts,
            };
          },
        );
        return store.read(wholes, NO_CONTEXT, ({ count, variant, parts }, decode) => {
          const stored = { rows: count, cols, data: carve(Float32Array, count * cols) };
          decode(stored.data);
          const frames = this.frames(variant, stored, stream === MAIN_STREAM);
          for (const part of parts)
            visit(part, (out) => out.set(rowsOf(frames, part.first, part.count).data));
        });
      },
    };
  }

  #labelsOf({ source, timing }: Variant, selected: Selected): Selected {
    const { set } = this.#scanned;
    const { starts, classes, weights } = selected.labels;
    const onEveryFrame = (labels: Int32Array): Selected => ({
      ...selected,
      labels: oneHot(labels),
      frames: firstNumbers(labels.length),
    });
    // The first class is `_unknown_`.
    if (timing.kind !== 'speech') {
      const negative = onEveryFrame(carve(Int32Array, timing.length));
      if (timing.kept < SHORT_CLIP.frames) negative.labels.weights.fill(SHORT_CLIP.weight);
      return negative;
    }
    // A label for the whole utterance holds for its padding too.
    if (
      this.#oneLabelEach &&
      selected.frames.length === set.lengths[source] &&
      weights.every((weight) => weight === 1)
    )
      return onEveryFrame(carve(Int32Array, timing.length).fill(classes[0]));
    if (set.index.transcripts.has(source))
      return onEveryFrame(
        spreadOver(
          classes.filter((token) => token !== BLANK),
          timing.length,
        ),
      );

    const copies = new Uint8Array(set.lengths[source]);
    for (const t of selected.frames) copies[t]++;
    const builder = new PosteriorBuilder();
    const frames: number[] = [];
    frameMap(timing).forEach((from, t) => {
      for (let item = starts[from]; from >= 0 && item < starts[from + 1]; item++)
        builder.add(classes[item], weights[item]);
      builder.endFrame();
      for (let copy = 0; from >= 0 && copy < copies[from]; copy++) frames.push(t);
    });
    return { ...selected, labels: builder.build(), frames: Int32Array.from(frames) };
  }
}

function firstNumbers(count: number): Int32Array {
  const numbers = carve(Int32Array, count);
  for (let i = 0; i < count; i++) numbers[i] = i;
  return numbers;
}

/** The end frames stand for the background. */
function picked(stored: Matrix, map: Int32Array, { before }: Timing): Matrix {
  const frames = zeros(map.length, stored.cols);
  map.forEach((shown, t) => {
    const from = shown !== BACKGROUND ? shown : t < before ? 0 : stored.rows - 1;
    frames.data.set(rowsOf(stored, from, 1).data, t * stored.cols);
  });
  return frames;
}

/** SpecAugment. What is hidden takes its column's mean. */
function mask(frames: Matrix, { timeMasks, bandMasks }: Augmentation, random: Random): void {
  if (timeMasks + bandMasks === 0) return;
  const { rows, cols, data } = frames;
  const means = carved(Float32Array, meansOf(frames));
  const widest = Math.min(MASK_SCALE * timeMasks, 2 * timeMasks * rows);
  for (let left = (2 * timeMasks * rows) / widest - random.uniform(); left > 0; left--) {
    const width = Math.round(widest * random.uniform());
    for (let t = random.below(rows - width + 1), end = t + width; t < end; t++) data.set(means, t * cols);
  }
  for (let n = 0; n < BAND_MASKS; n++) {
    const width = Math.round(((2 * bandMasks * cols) / BAND_MASKS) * random.uniform());
    const first = random.below(cols - width + 1);
    for (let t = 0; t < rows; t++) for (let c = first; c < first + width; c++) data[t * cols + c] = means[c];
  }
}
