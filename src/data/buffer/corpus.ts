// The SGD buffer.
import { UserError } from '../../base/errors.ts';
import { argmax, type Matrix, zeros } from '../../base/matrix.ts';
import { Random } from '../../base/random.ts';
import type { ResolvedAudio } from '../audio/options.ts';
import type { MatchedSet } from '../check/match.ts';
import type { ScanSummary } from '../check/scan.ts';
import { NO_CONTEXT } from '../index/feature-store.ts';
import { fillReader, FrameReader } from '../index/frame-reader.ts';
import { withoutWeightless } from '../selection.ts';
import type { SequenceBuffer } from '../sequence/steps.ts';
import type {
  BufferOptions,
  Context,
  Corpus,
  Excerpt,
  Fill,
  FillCapacity,
  Frames,
  Reading,
  SgdBuffer,
} from '../types.ts';
import { capacityOf } from './capacity.ts';
import { type Epochs, epochsOf } from './epochs.ts';
import { EXAMPLE_FIELDS, Layout } from './layout.ts';
import { ExampleQueue } from './queue.ts';
import { segmentBuffer } from './segments.ts';

/** What a corpus is made from: the utterances that a scan passed. */
export interface ScannedSet {
  readonly set: MatchedSet;
  readonly scan: ScanSummary;
  /** How often each frame is used in an epoch, on average. */
  readonly keepProportion: number;
  /** Set if the main stream is stored as filterbanks that were made so, and has this noise to go with it. */
  readonly audio?: ResolvedAudio;
  readonly noise: readonly Matrix[];
}

/** What one epoch reads: the set as it is, or augmented. */
export interface Source extends Pick<MatchedSet, 'lengths' | 'select'> {
  readonly utterances: Int32Array;
  readonly streams: ReadonlyMap<string, FrameReader>;
}

export function corpusOf(scanned: ScannedSet): Corpus {
  const { set, scan } = scanned;
  return {
    utterances: scan.utterances.length,
    frames: scan.frames,
    readyMade: set.index.contextLimit !== undefined,
    oneLabelEach: scan.oneLabelEach && !set.index.contextLimit,
    keyOf: (number) => set.index.keys.get(scan.utterances[number]),
    speakerOf: (number) => set.index.speakerOf(scan.utterances[number]),
    periodOf: (number) => set.index.periodOf(scan.utterances[number]),
    wordsOf: (number) => set.index.wordsOf(scan.utterances[number]),
    placeOf: (number) => set.index.placeOf(scan.utterances[number]),
    framesOf: (number, context) => framesOf(set, scan.utterances[number], context),
    soundOf: async (number) => set.index.sounds.get(scan.utterances[number])?.(),
    excerpt: (number, context) => excerptOf(set, scan.utterances[number], context),
    sequences(options): SequenceBuffer {
      requireContext(set, options);
      return set.index.lattices!.buffer(set, scan.utterances, options);
    },
    buffer(options): SgdBuffer {
      requireContext(set, options);
      const { chunking } = options;
      const epochs = epochsOf(scanned, options);
      return chunking
        ? segmentBuffer(scanned, epochs, { ...options, chunking })
        : frameBuffer(scanned, epochs, options);
    },
    preview: async (number, augmentation, seed) =>
      (await import('../augment/preview.ts')).previewOf(scanned, number, augmentation, seed),
  };
}

function frameBuffer(scanned: ScannedSet, epochs: Epochs, options: BufferOptions): SgdBuffer {
  const { scan, keepProportion } = scanned;
  const capacity = capacityOf(scan, epochs.lengths, keepProportion, options);
  const examples = Math.round(scan.examples * keepProportion * epochs.growth);
  return {
    capacity,
    examples: options.dropLastBatch ? examples - (examples % options.batchSize) : examples,
    async *fills(epoch) {
      const source = await epochs.sourceFor(epoch);
      yield* fills(source, new ExampleQueue(source, scanned, options, epoch), capacity, options, epoch);
    },
  };
}

async function framesOf(set: MatchedSet, utterance: number, context: Context): Promise<Frames> {
  const count = set.lengths[utterance];
  const frames = new Map<string, Matrix>();
  const [main] = set.streams.values();
  const stored = zeros(count, main.storedWidth);
  const runs = [{ utterance, first: 0, count, row: 0 }];
  for (const [name, reader] of set.streams) {
    frames.set(name, zeros(context.left + count + context.right, reader.width));
    await reader.read(runs, context, frames.get(name)!.data);
  }
  await new FrameReader([...set.index.streams.values()][0], stored.cols).read(runs, NO_CONTEXT, stored.data);
  const { index } = set;
  return { frames, stored, period: index.periodOf(utterance), firstCentre: index.firstCentreOf(utterance) };
}

async function excerptOf(set: MatchedSet, utterance: number, context: Context): Promise<Excerpt> {
  const { frames, period, stored } = await framesOf(set, utterance, context);
  const examples = withoutWeightless((await set.select([utterance]))[0]);
  const { starts, classes, weights } = examples.labels;
  const labels = new Int32Array(stored.rows).fill(-1);
  for (const t of examples.frames)
    labels[t] = classes[starts[t] + argmax(weights.subarray(starts[t], starts[t + 1]))];
  return { frames, labels, period, sound: await set.index.sounds.get(utterance)?.() };
}

function requireContext(set: MatchedSet, { context, chunking }: Reading): void {
  const limit = set.index.contextLimit;
  if (limit && chunking)
    throw new UserError(
      'This network looks along time, and examples hold only pieces of utterances. Give the features and their labels.',
    );
  const reach = Math.max(...Array.from(set.streams.values(), (stream) => stream.reach));
  const [left, right] = [context.left + reach, context.right + reach];
  if (!limit || (left <= limit.left && right <= limit.right)) return;
  throw new UserError(
    `${reach > 0 ? 'The network and deltas need' : 'The network needs'} ${left} frames of context to the left and ${right} to the right, but the examples have ` +
      `${limit.left} and ${limit.right}. Narrow its context, or make the examples again.`,
  );
}

async function* fills(
  set: Source,
  queue: ExampleQueue,
  capacity: FillCapacity,
  options: BufferOptions,
  epoch: number,
): AsyncGenerator<Fill, void> {
  const layout = new Layout(capacity, options.context);
  const shuffled = new Int32Array(layout.examples.length);
  const read = fillReader(set.streams, options.context, capacity.rows);
  for (let fill = 0; ; fill++) {
    await queue.extend(capacity.examples);
    layout.place(queue.waiting, capacity.examples);
    const part = layout.count % options.batchSize;
    if (part > 0 && (options.dropLastBatch || layout.count < queue.size))
      layout.place(queue.waiting, layout.count - part);
    const { count, rows, runs, targetCount } = layout;
    if (count === 0) return;
    queue.remove(count);

    const frames = await read(runs, rows);
    if (options.shuffleFrames)
      permute(layout.examples, new Random(options.seed, 'frames', epoch, fill).permutation(count), shuffled);
    const examples = (options.shuffleFrames ? shuffled : layout.examples).subarray(0, EXAMPLE_FIELDS * count);
    yield {
      count,
      frames,
      examples,
      targets: { rows: targetCount, cols: 2, data: layout.targets.subarray(0, 2 * targetCount) },
    };
  }
}

export function permute(examples: Int32Array, order: Int32Array, out: Int32Array): void {
  for (let i = 0; i < order.length; i++) {
    for (let field = 0; field < EXAMPLE_FIELDS; field++) {
      out[EXAMPLE_FIELDS * i + field] = examples[EXAMPLE_FIELDS * order[i] + field];
    }
  }
}
