// What a model makes of a stretch of frames, in a form that stays small with thousands of classes.
import type { Backend } from '../backends/backend.ts';
import { EXAMPLE_COLUMNS } from '../backends/ops.ts';
import { type Matrix, zeros } from '../base/matrix.ts';
import type { Context, Fill } from '../data/types.ts';
import { contextOf, resolveNetwork } from '../network/analyse.ts';
import { Engine } from '../engine/engine.ts';
import { type Model, shapeOf } from './model.ts';
import { modelFor } from './output.ts';
import { EVALUATION, stepsOf } from '../engine/steps.ts';
import { RANKS, type Trace } from './trace.ts';

const BATCH_SIZE = 64;

export class Tracer {
  readonly context: Context;
  readonly #engine: Engine;
  readonly #examples: Int32Array;

  static async load(model: Model, backend: Backend): Promise<Tracer> {
    const { graph, parameters } = modelFor(model, 'posterior');
    const network = resolveNetwork(graph, shapeOf(model));
    const context = contextOf(network);
    const rows = context.left + BATCH_SIZE + context.right;
    const engine = await Engine.load(backend, network, {
      examples: BATCH_SIZE,
      rows,
      targets: 1,
      batchSize: BATCH_SIZE,
    });
    engine.setParameters(parameters);
    return new Tracer(engine, context);
  }

  private constructor(engine: Engine, context: Context) {
    this.#engine = engine;
    this.context = context;
    this.#examples = new Int32Array(EXAMPLE_COLUMNS * BATCH_SIZE);
    for (let t = 0; t < BATCH_SIZE; t++) this.#examples[EXAMPLE_COLUMNS * t] = context.left + t;
  }

  /** Each stream's frames have the context's rows around them. The first stream's are kept for show. */
  async trace(frames: Fill['frames'], onProgress?: (share: number) => void): Promise<Trace> {
    const { left, right } = this.context;
    const [shown] = frames.values();
    const length = Math.max(0, shown.rows - left - right);
    const classes = new Int32Array(RANKS * length);
    const posteriors = new Float32Array(RANKS * length);
    for (let first = 0; first < length; first += BATCH_SIZE) {
      onProgress?.(first / length);
      const { rows, cols, data } = await this.#batch(frames, first, Math.min(BATCH_SIZE, length - first));
      for (let t = 0, at = RANKS * first; t < rows; t++, at += RANKS)
        rank(data.subarray(t * cols, (t + 1) * cols), classes.subarray(at), posteriors.subarray(at));
    }
    const features = rowsOf(shown, left, length);
    return { features: { ...features, data: features.data.slice() }, classes, posteriors };
  }

  async #batch(frames: Fill['frames'], first: number, count: number): Promise<Matrix> {
    const rows = this.context.left + count + this.context.right;
    const parts = new Map(Array.from(frames, ([name, matrix]) => [name, rowsOf(matrix, first, rows)]));
    this.#engine.setFill({ count, frames: parts, examples: this.#examples, targets: zeros(0, 2) });
    await this.#engine.run('evaluate', stepsOf(0, count, 1, BATCH_SIZE, EVALUATION));
    return this.#engine.output(count);
  }
}

function rowsOf({ cols, data }: Matrix, first: number, rows: number): Matrix {
  return { rows, cols, data: data.subarray(first * cols, (first + rows) * cols) };
}

/** Sorts the greatest values into the first `RANKS` places of `best`, which start at zero. */
function rank(values: Float32Array, classes: Int32Array, best: Float32Array): void {
  for (let c = 0; c < values.length; c++) {
    let place = RANKS;
    while (place > 0 && values[c] > best[place - 1]) place--;
    if (place === RANKS) continue;
    best.copyWithin(place + 1, place, RANKS - 1)[place] = values[c];
    classes.copyWithin(place + 1, place, RANKS - 1)[place] = c;
  }
}
