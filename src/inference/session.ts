// A model at work. `forward`, `evaluate`, Results and Listen all go through here, and none of it needs the trainer.
import type { Backend } from '../backends/backend.ts';
import { EXAMPLE_COLUMNS } from '../backends/ops.ts';
import { type Matrix, rowsOf, zeros } from '../base/matrix.ts';
import { examplesIn } from '../data/buffer/layout.ts';
import { anywhere, MAX_SEGMENT_FRAMES, SegmentPlanner } from '../data/buffer/planner.ts';
import type { Fill, Reading } from '../data/types.ts';
import { awaitedLater, Engine, EVALUATION, type Output } from '../engine/engine.ts';
import { readingOf } from '../engine/reading.ts';
import { type Network, resolveNetwork, sinksOf } from '../network/analyse.ts';
import { enoughFor, type Capacity } from '../network/tensor-pool.ts';
import { type Model, shapeOf } from './model.ts';

/** Frames in a step. A recurrence wants more, so as to have several utterances in each. */
const BATCH_SIZE = { frames: 512, segments: 2048 };
/** A wide network of frames takes fewer, so that no layer's output has many more values than this. */
const BATCH_VALUES = 1 << 21;

/** Gives what the model's criterion, or else its output layer, is fed. `modelFor` cuts a model down to another output. */
export class Session {
  readonly network: Network;
  readonly reading: Reading;
  readonly batchSize: number;
  /** Frames from one row of the output to the next. Infinite for one row an utterance. */
  readonly stride: number;
  readonly #model: Model;
  readonly #backend: Backend;
  #loaded?: { readonly engine: Engine; readonly capacity: Capacity };

  constructor(model: Model, backend: Backend) {
    [this.#model, this.#backend] = [model, backend];
    this.network = resolveNetwork(model.graph, shapeOf(model));
    this.reading = readingOf(this.network);
    const widest = Math.max(...this.network.map(({ width }) => width));
    this.batchSize = this.reading.chunking
      ? BATCH_SIZE.segments
      : Math.min(BATCH_SIZE.frames, Math.ceil(BATCH_VALUES / widest));
    const [sink] = sinksOf(this.network.map(({ layer }) => layer));
    this.stride = this.network.find(({ layer }) => layer === sink)!.span.stride;
  }

  /** The network on the device, loaded anew if it lacks this much room. What cannot fit is refused, with the sizes. */
  async engineFor(wanted: Capacity): Promise<Engine> {
    const loaded = this.#loaded;
    const capacity = enoughFor(wanted, loaded?.capacity);
    if (loaded && JSON.stringify(capacity) === JSON.stringify(loaded.capacity)) return loaded.engine;
    this.dispose();
    const engine = await Engine.load(this.#backend, this.network, capacity);
    engine.setParameters(this.#model.parameters);
    this.#loaded = { engine, capacity };
    return engine;
  }

  /** The output for one utterance that is in memory, piece by piece. Each stream has the context's rows around it. */
  async *apply(streams: Fill['frames']): AsyncGenerator<Output, void> {
    const { context, chunking = anywhere(this.batchSize) } = this.reading;
    const extra = context.left + context.right;
    const length = Math.max(0, [...streams.values()][0].rows - extra);
    const planner = new SegmentPlanner(
      Int32Array.of(length),
      { chunking, context, batchSize: 1, bufferSize: 1 },
      () => 'the recording',
    );
    // In powers of two, so that ever longer utterances seldom make it load again.
    const most = 2 ** Math.ceil(Math.log2(Math.max(planner.capacity.examples, 64)));
    const frames = Math.min(most, MAX_SEGMENT_FRAMES);
    const engine = await this.engineFor({
      batchSize: frames,
      examples: frames,
      rows: frames + extra,
      targets: 1,
    });
    for (const segment of [...planner.fills()].flat()) {
      const fill = {
        count: segment.count,
        frames: new Map(
          Array.from(streams, ([name, matrix]) => [
            name,
            rowsOf(matrix, segment.first, segment.count + extra),
          ]),
        ),
        examples: examplesIn([{ ...segment, row: 0 }], context),
        targets: zeros(0, 2),
        segments: [[segment]],
      };
      for await (const output of outputsOf(engine, fill))
        yield { ...output, first: segment.first + output.first };
    }
  }

  dispose(): void {
    this.#loaded?.engine.dispose();
    this.#loaded = undefined;
  }
}

/** Evaluates a fill, in order. A batch's outputs are given only once the next is under way, so that a GPU has work in hand. */
export async function* outputsOf(engine: Engine, fill: Fill): AsyncGenerator<Output, void> {
  engine.setFill(fill);
  let earlier: Promise<Output[]> | undefined;
  for (const batch of engine.batchesOf(fill)) {
    await engine.run('evaluate', [engine.stepOf(batch, EVALUATION)]);
    const present = awaitedLater(engine.outputs(batch));
    if (earlier) yield* await earlier;
    earlier = present;
  }
  if (earlier) yield* await earlier;
}

/** The outputs for the runs of examples that have targets, with a row for each of them. */
export async function* scoresOf(engine: Engine, fill: Fill): AsyncGenerator<Output, void> {
  for await (const output of outputsOf(engine, fill)) {
    const { first, frames } = output;
    const scores = byFrame(output);
    for (let start = 0, end = 0; start < frames; start = ++end) {
      while (end < frames && fill.examples[(first + end) * EXAMPLE_COLUMNS + 2] > 0) end++;
      if (end > start)
        yield { ...rowsOf(scores, start, end - start), first: first + start, frames: end - start, stride: 1 };
    }
  }
}

/** Each row of an output, once for every frame that it stands for. */
export function byFrame(output: Output): Matrix {
  const { frames, stride, cols } = output;
  if (stride === 1) return output;
  const result = zeros(frames, cols);
  for (let t = 0; t < frames; t++) result.data.set(rowsOf(output, Math.floor(t / stride), 1).data, t * cols);
  return result;
}
