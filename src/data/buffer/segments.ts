// The SGD buffer of a network that looks along time. Every frame of a segment is an example, in order, but only those
// that are selected and lie outside its margins have targets.
import { type Matrix, zeros } from '../../base/matrix.ts';
import { Random } from '../../base/random.ts';
import { fillReader, layOut } from '../index/frame-reader.ts';
import { type Selected, withoutWeightless } from '../selection.ts';
import type { BufferOptions, SgdBuffer } from '../types.ts';
import type { ScannedSet } from './corpus.ts';
import type { Epochs } from './epochs.ts';
import { EXAMPLE_FIELDS, examplesIn } from './layout.ts';
import { type Chunking, pack, type Segment, SegmentPlanner } from './planner.ts';

export function segmentBuffer(
  { set: { index }, scan, keepProportion }: ScannedSet,
  epochs: Epochs,
  options: BufferOptions & { chunking: Chunking },
): SgdBuffer {
  const { context, seed } = options;
  const keyOf = (number: number): string => index.keys.get(scan.utterances[number]);
  const planner = new SegmentPlanner(epochs.lengths, options, keyOf, epochs);
  const most = planner.capacity.examples * scan.mostTargets;
  const capacity = { ...planner.capacity, targets: epochs.longest ? most : Math.min(most, scan.targets) };
  return {
    capacity,
    examples: Math.round(scan.frames * epochs.growth),
    async *fills(epoch) {
      const set = await epochs.sourceFor(epoch);
      const lengths = set.utterances.map((utterance) => set.lengths[utterance]);
      const order = options.shuffleUtterances
        ? new Random(seed, 'utterances', epoch).permutation(lengths.length)
        : undefined;
      const randomFor =
        keepProportion === 1
          ? undefined
          : (utterance: number): Random => new Random(seed, 'keep', epoch, utterance);
      const read = fillReader(set.streams, context, capacity.rows);
      const targets = zeros(capacity.targets, 2);
      let labels = new Map<number, Labels>();
      let fill = 0;
      for (const inOrder of planner.fills(order, lengths)) {
        // A long utterance's labels are read once, and go on from one fill to the next.
        const wanted = [...new Set(inOrder.map(({ utterance }) => utterance))];
        labels = new Map([...labels].filter(([number]) => number === wanted[0]));
        const unread = wanted.filter((number) => !labels.has(number));
        const selected = await set.select(
          unread.map((number) => set.utterances[number]),
          randomFor,
        );
        unread.forEach((number, i) => labels.set(number, labelsOf(selected[i], lengths[number])));

        const steps = arrange(
          inOrder,
          options,
          new Random(seed, 'segments', epoch, fill++),
          capacity.batchSegments,
        );
        const segments = steps.flat();
        const { runs, rows } = layOut(segments, context);
        const stored = runs.map((run) => ({ ...run, utterance: set.utterances[run.utterance] }));
        const frames = await read(stored, rows);
        const examples = examplesIn(runs, context);
        const count = examples.length / EXAMPLE_FIELDS;
        yield {
          count,
          frames,
          examples,
          targets: enterTargets(segments, labels, examples, targets),
          segments: steps,
        };
      }
    },
  };
}

/** Segments need no padding, so they are mixed freely unless the options ask for steps of like lengths. */
export function arrange<T extends Segment>(
  segments: readonly T[],
  {
    batchSize,
    shuffleFrames,
    bucketByLength,
  }: Pick<BufferOptions, 'batchSize' | 'shuffleFrames' | 'bucketByLength'>,
  random: Random,
  mostInStep = Infinity,
): T[][] {
  const inSteps = (ordered: readonly T[]): T[][] => [...pack(ordered, batchSize, mostInStep)];
  if (!shuffleFrames) return inSteps(segments);
  const shuffled = <Item>(items: readonly Item[]): Item[] =>
    Array.from(random.permutation(items.length), (i) => items[i]);
  const mixed = shuffled(segments);
  return bucketByLength ? shuffled(inSteps(mixed.sort((a, b) => a.count - b.count))) : inSteps(mixed);
}

/** An utterance's labels, and how many times each frame was drawn. */
interface Labels extends Pick<Selected, 'labels'> {
  readonly copies: Uint8Array;
}

function labelsOf(selected: Selected, length: number): Labels {
  const { labels, frames } = withoutWeightless(selected);
  const copies = new Uint8Array(length);
  for (const t of frames) copies[t]++;
  return { labels, copies };
}

/** Gives the rows of `room` that it has filled. A frame that was drawn twice weighs twice as much. */
function enterTargets(
  segments: readonly Segment[],
  byUtterance: ReadonlyMap<number, Labels>,
  examples: Int32Array,
  room: Matrix,
): Matrix {
  let [cursor, rows] = [0, 0];
  for (const { utterance, first, count, before, after } of segments) {
    const {
      labels: { starts, classes, weights },
      copies,
    } = byUtterance.get(utterance)!;
    for (let i = before; i < count - after; i++) {
      const t = first + i;
      if (copies[t] === 0) continue;
      examples[EXAMPLE_FIELDS * (cursor + i) + 1] = rows;
      examples[EXAMPLE_FIELDS * (cursor + i) + 2] = starts[t + 1] - starts[t];
      for (let item = starts[t]; item < starts[t + 1]; item++, rows++) {
        room.data[2 * rows] = classes[item];
        room.data[2 * rows + 1] = copies[t] * weights[item];
      }
    }
    cursor += count;
  }
  return { rows, cols: 2, data: room.data.subarray(0, 2 * rows) };
}
