// The steps of sequence training: whole utterances, packed as combine-egs-discriminative would pack them.
import { sum } from '../../base/lists.ts';
import { type Matrix, zeros } from '../../base/matrix.ts';
import { Random } from '../../base/random.ts';
import { EXAMPLE_FIELDS } from '../buffer/layout.ts';
import { wholeUtterance } from '../buffer/planner.ts';
import type { MatchedSet } from '../check/match.ts';
import { layOut } from '../index/frame-reader.ts';
import type { Context, Fill, FillCapacity, Reading } from '../types.ts';
import { packFirstFit, PACKING } from './packing.ts';
import { framesOf, type Trellis } from './trellis.ts';

/** Steps are read this many rows at a time: enough to share the cost of a read, and few enough for large lattices. */
const ROWS_A_READ = 16_384;

export interface SequenceOptions extends Reading {
  /** Of a step, in rows with their context. A longer utterance is a step of its own. */
  readonly maxLength: number;
  readonly shuffleUtterances: boolean;
  readonly seed: number;
}

/** The frames of the fill are those of the trellises, in order. Its targets are the reference pdfs. */
export interface SequenceStep {
  readonly fill: Fill;
  readonly trellises: readonly Trellis[];
}

export interface SequenceBuffer {
  /** No step exceeds these. */
  readonly capacity: FillCapacity & { readonly slots: number };
  /** Frames in one pass. */
  readonly examples: number;
  steps(epoch: number): AsyncGenerator<SequenceStep, void>;
}

/** `utterances` are numbers in the set's index. */
export function sequenceBuffer(
  set: MatchedSet,
  utterances: Int32Array,
  options: SequenceOptions,
): SequenceBuffer {
  const { context, maxLength } = options;
  const margin = context.left + context.right;
  const lengths = Array.from(utterances, (utterance) => set.lengths[utterance]);
  const frames = lengths.reduce((most, length) => Math.max(most, length), maxLength - margin);
  const { most } = set.index.lattices!;
  const slots = Math.max(most.slots, Math.ceil(most.slotsPerFrame * maxLength));
  const segments = Math.min(PACKING.batchSize, maxLength);
  const rowsOf = (number: number): number => lengths[number] + margin;
  return {
    capacity: {
      examples: frames,
      rows: frames + margin,
      targets: frames,
      slots,
      batchSize: frames,
      segments,
      batchSegments: segments,
    },
    examples: sum(lengths),
    async *steps(epoch) {
      const order = options.shuffleUtterances
        ? new Random(options.seed, 'utterances', epoch).permutation(lengths.length)
        : utterances.map((_, number) => number);
      const waiting: number[][] = [];
      let rows = 0;
      for (let first = 0; first < order.length; first += PACKING.batchSize) {
        for (const group of packFirstFit(
          order.subarray(first, first + PACKING.batchSize),
          maxLength,
          rowsOf,
        )) {
          waiting.push(group);
          if ((rows += sum(group.map(rowsOf))) < ROWS_A_READ) continue;
          yield* await readSteps(set, utterances, waiting.splice(0), context);
          rows = 0;
        }
      }
      yield* await readSteps(set, utterances, waiting, context);
    },
  };
}

async function readSteps(
  set: MatchedSet,
  utterances: Int32Array,
  groups: number[][],
  context: Context,
): Promise<SequenceStep[]> {
  const members = groups.flat().map((number) => utterances[number]);
  const { runs, rows } = layOut(
    members.map((utterance) => ({ utterance, first: 0, count: set.lengths[utterance] })),
    context,
  );
  const all = await set.index.lattices!.trellises.read(members);
  const streams = new Map<string, Matrix>();
  for (const [name, reader] of set.streams) {
    streams.set(name, zeros(rows, reader.width));
    await reader.read(runs, context, streams.get(name)!.data);
  }
  let done = 0;
  return groups.map((group) => {
    const trellises = all.slice(done, done + group.length);
    const top = runs[done].row;
    const bottom = runs[(done += group.length)]?.row ?? rows;
    const frames = new Map<string, Matrix>();
    for (const [name, { cols, data }] of streams)
      frames.set(name, { rows: bottom - top, cols, data: data.subarray(top * cols, bottom * cols) });
    return { trellises, fill: { frames, ...examplesOf(group, trellises, context) } };
  });
}

function examplesOf(numbers: number[], trellises: Trellis[], { left, right }: Context): Omit<Fill, 'frames'> {
  const count = sum(trellises.map(framesOf));
  const [examples, targets] = [new Int32Array(EXAMPLE_FIELDS * count), zeros(count, 2)];
  let frame = 0;
  trellises.forEach((trellis, n) => {
    for (let t = 0; t < framesOf(trellis); t++, frame++) {
      const at = EXAMPLE_FIELDS * frame;
      examples[at] = frame + left + n * (left + right);
      examples[at + 1] = frame;
      examples[at + 2] = 1;
      examples[at + 3] = numbers[n];
      targets.data[2 * frame] = trellis.pdfs[trellis.firstSlot[t]];
      targets.data[2 * frame + 1] = trellis.weight;
    }
  });
  const segments = [trellises.map((trellis, n) => wholeUtterance(numbers[n], framesOf(trellis)))];
  return { count, examples, targets, segments };
}
