// Decides what goes into each step: frames one by one, or segments, which are utterances or chunks of them.
// It knows only lengths, and serves training, validation and `forward` alike.
import { UserError } from '../../base/errors.ts';
import { range, sum } from '../../base/lists.ts';
import { formatCount, roundUp } from '../../base/units.ts';
import type { Rows } from '../index/feature-store.ts';
import type { Context, Fill, FillCapacity } from '../types.ts';

/** A GPU starts at most 65,535 workgroups in a line, and some kernels take one for each row. */
export const MAX_SEGMENT_FRAMES = 60_000;

/** Room for an augmented epoch that happens to be longer than most, or to have shorter utterances. */
const SPARE = 1.25;

/** How utterances are cut for a network that looks along time. */
export interface Chunking {
  /** A longer utterance is cut into nearly equal chunks of at most about this. Infinite if none may be cut. */
  readonly length: number;
  /** Frames on either side of a chunk that the network sees, but that do not count. */
  readonly margin: Context;
  /** Segments start at multiples of this, so that a stride meets the same frames as in the whole utterance. */
  readonly alignment: number;
}

/** For a network that takes its frames one by one, utterances may be cut anywhere. */
export function anywhere(length: number): Chunking {
  return { length, margin: { left: 0, right: 0 }, alignment: 1 };
}

/** Frames that a network takes in their order. The first `before` and the last `after` of them are its margins. */
export interface Segment extends Rows {
  readonly before: number;
  readonly after: number;
}

/** The examples of one step. */
export interface Batch {
  /** Where they start in their fill. */
  readonly cursor: number;
  readonly frames: number;
  /** Those that are not margins. A pass counts its progress in these. */
  readonly counted: number;
  /** If they are segments, and how many the fill has before them. */
  readonly segments?: readonly Segment[];
  readonly firstSegment?: number;
}

export function batchesOf(
  { count, segments: groups }: Pick<Fill, 'count' | 'segments'>,
  batchSize: number,
): Batch[] {
  if (!groups) {
    return range(Math.ceil(count / batchSize)).map((i) => {
      const frames = Math.min(batchSize, count - i * batchSize);
      return { cursor: i * batchSize, frames, counted: frames };
    });
  }
  let [cursor, firstSegment] = [0, 0];
  return groups.map((segments) => {
    const frames = sum(segments.map((segment) => segment.count));
    const counted = countedIn({ count: frames, segments: [segments] });
    const batch = { cursor, frames, counted, segments, firstSegment };
    cursor += frames;
    firstSegment += segments.length;
    return batch;
  });
}

/** A fill's frames, less its margins. */
export function countedIn({ count, segments = [] }: Pick<Fill, 'count' | 'segments'>): number {
  return count - sum(segments.flat().map(({ before, after }) => before + after));
}

export function wholeUtterance(utterance: number, count: number): Segment {
  return { utterance, first: 0, count, before: 0, after: 0 };
}

export interface PlanSizes {
  readonly chunking: Chunking;
  /** Rows that each segment has around it in a fill, for splicing. */
  readonly context: Context;
  /** In frames. A longer segment is a step, or a fill, of its own. */
  readonly batchSize: number;
  readonly bufferSize: number;
}

/** The segments of utterances of the given lengths, in fills and steps. */
export class SegmentPlanner {
  /** Enough for the utterances in any order, but for their targets. */
  readonly capacity: Required<Omit<FillCapacity, 'targets'>>;
  readonly #lengths: Int32Array;
  readonly #sizes: PlanSizes;

  /** With `varied`, there is room for other lengths too: up to `longest`, and `growth` times as many frames in all. */
  constructor(
    lengths: Int32Array,
    sizes: PlanSizes,
    keyOf: (utterance: number) => string,
    varied?: { readonly longest?: number; readonly growth: number },
  ) {
    [this.#lengths, this.#sizes] = [lengths, sizes];
    const counts = Int32Array.from(this.#segments(lengths.keys(), lengths), ({ utterance, count }) => {
      if (count <= MAX_SEGMENT_FRAMES) return count;
      throw new UserError(
        `This network takes each utterance whole. "${keyOf(utterance)}" has ${formatCount(count)} frames, and the ` +
          `limit is ${formatCount(MAX_SEGMENT_FRAMES)}. Cut it into shorter utterances.`,
      );
    }).sort();
    const total = counts.reduce((frames, count) => frames + count, 0);
    const { length, margin, alignment } = sizes.chunking;
    const longestChunk = length + margin.left + margin.right + 2 * alignment;
    const longest = Math.max(counts.at(-1) ?? 1, Math.min(varied?.longest ?? 0, longestChunk));
    const spare = varied?.longest ? SPARE * varied.growth : 1;
    const roomFor = (wanted: number): number => Math.max(Math.min(wanted, Math.ceil(spare * total)), longest);
    const segmentsIn = (room: number): number => Math.ceil(spare * howManyFit(counts, room));
    const batchSize = roomFor(sizes.batchSize);
    const examples = roomFor(Math.max(sizes.bufferSize, batchSize));
    const segments = segmentsIn(examples);
    const rows = examples + segments * (sizes.context.left + sizes.context.right);
    this.capacity = { examples, rows, segments, batchSize, batchSegments: segmentsIn(batchSize) };
  }

  /** The segments of each fill, for utterances in this order. */
  *fills(order?: Iterable<number>, lengths = this.#lengths): Generator<Segment[], void> {
    yield* pack(
      this.#segments(order ?? lengths.keys(), lengths),
      this.capacity.examples,
      this.capacity.segments,
    );
  }

  /** A fill's segments, step by step. */
  steps(segments: Iterable<Segment>): Segment[][] {
    return [...pack(segments, this.#sizes.batchSize)];
  }

  *#segments(order: Iterable<number>, lengths: Int32Array): Generator<Segment, void> {
    const { length, margin, alignment } = this.#sizes.chunking;
    for (const utterance of order) {
      const frames = lengths[utterance];
      const size = roundUp(frames / Math.max(1, Math.ceil(frames / length)), alignment);
      for (let start = 0; start < frames; start += size) {
        const end = Math.min(start + size, frames);
        const before = Math.min(roundUp(margin.left, alignment), start);
        const after = Math.min(margin.right, frames - end);
        yield { utterance, first: start - before, count: before + end - start + after, before, after };
      }
    }
  }
}

/** Groups of neighbours, each of at most `room` frames and `most` segments, or of one segment. */
export function* pack<T extends Segment>(
  segments: Iterable<T>,
  room: number,
  most = Infinity,
): Generator<T[], void> {
  let group: T[] = [];
  let frames = 0;
  for (const segment of segments) {
    if (frames > 0 && (frames + segment.count > room || group.length >= most)) {
      yield group;
      [group, frames] = [[], 0];
    }
    group.push(segment);
    frames += segment.count;
  }
  if (frames > 0) yield group;
}

/** Of these lengths, shortest first. */
export function howManyFit(sorted: Int32Array, room: number): number {
  let count = 0;
  while (count < sorted.length && sorted[count] <= room) room -= sorted[count++];
  return count;
}
