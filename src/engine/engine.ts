import {
  newLossScale,
  type Backend,
  type Executor,
  type Kernels,
  type LoadOptions,
} from '../backends/backend.ts';
import {
  EXAMPLE_COLUMNS,
  liveRows,
  NO_UPDATE,
  RESULT_COLUMNS,
  rowsOn,
  tensorsOf,
  type Coefficients,
  type StepParams,
  type Program,
  type Tensor,
} from '../backends/ops.ts';
import { MAX_TOKENS } from '../backends/time-ops.ts';
import { UserError } from '../base/errors.ts';
import { sum } from '../base/lists.ts';
import { joinedAll, rowsOf, type Matrix } from '../base/matrix.ts';
import { batchesOf, type Batch } from '../data/buffer/planner.ts';
import type { Fill } from '../data/types.ts';
import type { Network } from '../network/analyse.ts';
import type { Parameters } from '../network/initialise.ts';
import { lower, type LoweredNetwork, type Optimiser } from '../network/lower.ts';
import type { Capacity } from '../network/tensor-pool.ts';
import type { Compute } from './compute.ts';
import { profileOf, type Profile } from './profile.ts';
import type { Results } from './totals.ts';

export type PassName = 'train' | 'evaluate';

/** Gives the coefficients and the random word of the next step, in which this many frames count. */
export type NextStep = (frames: number) => Coefficients & Pick<StepParams, 'random'>;

export const EVALUATION: NextStep = () => ({ ...NO_UPDATE, random: 0 });

/** A network's output for `frames` examples from `first` on. A row stands for `stride` of them. */
export interface Output extends Matrix {
  readonly first: number;
  readonly frames: number;
  readonly stride: number;
}

interface EngineOptions {
  /** With it, kernels are tuned. A short job leaves it out, and gets float32 and kernels chosen by their shapes. */
  readonly compute?: Compute;
  /** Costs memory, and allows `signals`. */
  readonly traced?: boolean;
}

const PROFILE_STEPS = 20;
const PROFILE_MS = 500;

/** A network loaded on a back end, spoken to in parameters and fills rather than tensors. */
export class Engine {
  readonly capacity: Capacity;
  readonly batchSize: number;
  /** As tuned, on a back end that has a choice. */
  readonly kernels?: Kernels;
  readonly #lowered: LoweredNetwork;
  readonly #executor: Executor;
  readonly #loaded: ReadonlySet<Tensor>;
  /** What lasts from step to step, beside the parameters. */
  readonly #state: readonly Tensor[];
  /** What an optimiser on the host keeps beside the device's state, under names of its own. */
  readonly #hostState = new Map<string, Float32Array>();
  /** A batch that the device holds, to be profiled. */
  #sample?: Batch;

  /** With no optimiser it can only evaluate. */
  static async load(
    backend: Backend,
    network: Network,
    capacity: Capacity,
    optimiser?: Optimiser,
    { compute, traced }: EngineOptions = {},
  ): Promise<Engine> {
    const lowered = lower(network, capacity, optimiser);
    const { evaluation, training } = lowered;
    const program = {
      evaluate: evaluation,
      train: training?.ops ?? [],
      learn: training?.afterHost ?? [],
      trace: (traced && training?.trace) || [],
    };
    // Validation stays in float32, so that it judges the model that will be exported.
    const isMixed = compute?.precision === 'mixed' && backend.info.half;
    const mixed = isMixed ? { lists: ['train', 'learn'], lossScale: newLossScale() } : undefined;
    const kernels = compute && (await backend.tune?.(program, { mixed, kernels: compute.kernels }));
    const executor = await backend.load(program, { mixed, kernels });
    // The back end may have left a GPU that failed to load it.
    return new Engine(
      lowered,
      program,
      executor,
      capacity,
      backend.info.kind === 'webgpu' ? { mixed, kernels } : {},
    );
  }

  private constructor(
    lowered: LoweredNetwork,
    program: Program,
    executor: Executor,
    capacity: Capacity,
    { mixed, kernels }: LoadOptions,
  ) {
    this.capacity = capacity;
    this.batchSize = capacity.batchSize;
    this.kernels = kernels;
    this.#lowered = lowered;
    this.#executor = executor;
    this.#loaded = new Set(tensorsOf(program));
    this.#state = [...(lowered.training?.state ?? []), ...(mixed ? [mixed.lossScale] : [])];
  }

  setParameters(values: Parameters): void {
    for (const [id, tensor] of this.#lowered.parameters) this.#executor.write(tensor, values.get(id)!.data);
  }

  /** All as of one moment, even while steps are running. */
  async getParameters(): Promise<Parameters> {
    const reads = [...this.#lowered.parameters].map(async ([id, tensor]): Promise<[string, Matrix]> => [
      id,
      { rows: tensor.rows, cols: tensor.cols, data: await this.#executor.read(tensor) },
    ]);
    return new Map(await Promise.all(reads));
  }

  resetOptimiser(): void {
    for (const tensor of this.#state) this.#executor.clear(tensor);
    this.#hostState.clear();
  }

  /** The names of the optimiser's tensors. */
  get stateNames(): string[] {
    return [...this.#state.map(({ name }) => name), ...this.#hostState.keys()];
  }

  /** A parameter by its id, or one of `stateNames`. */
  async readNamed(name: string): Promise<Float32Array> {
    return this.#hostState.get(name) ?? this.#executor.read(this.#named(name)!);
  }

  writeNamed(name: string, values: Float32Array): void {
    const tensor = this.#named(name);
    if (tensor) this.#executor.write(tensor, values);
    else this.#hostState.set(name, values);
  }

  setFill(fill: Fill): void {
    const { count, frames, examples, targets, segments } = fill;
    const { pool } = this.#lowered;
    this.#writeIfUsed(pool.examples, count, examples);
    this.#writeIfUsed(pool.targets, targets.rows, targets.data);
    for (const [stream, { rows, cols, data }] of frames)
      this.#writeIfUsed(pool.frames(stream, cols), rows, data);
    if (this.#loaded.has(pool.counted))
      this.#executor.write(pool.counted, countedRows(fill, pool.counted.rows));
    pool.strides.forEach((stride, axis) => {
      if (!this.#loaded.has(pool.segments(axis))) return;
      if (!segments)
        throw new Error('A network that looks along time was given frames that are in no segment.');
      this.#executor.write(pool.segments(axis), segmentTable(segments, stride));
    });
    if (this.#loaded.has(pool.text.tokens)) {
      const { transcripts, tokens } = textOf(fill);
      this.#executor.write(pool.text.transcripts, transcripts);
      this.#executor.write(pool.text.tokens, tokens);
    }
    // A small fill of frames leaves the rest of a larger one as it was.
    const [first] = this.batchesOf({
      count: Math.min(count, this.batchSize),
      segments: segments?.slice(0, 1),
    });
    if (segments || first.frames > (this.#sample?.frames ?? 0)) this.#sample = first;
  }

  batchesOf(fill: Pick<Fill, 'count' | 'segments'>): Batch[] {
    return batchesOf(fill, this.batchSize);
  }

  stepOf({ cursor, frames, counted, segments, firstSegment }: Batch, next: NextStep): StepParams {
    const rows =
      segments &&
      this.#lowered.pool.strides.map((stride) => sum(segments.map(({ count }) => rowsAt(stride, count))));
    return { ...next(counted), cursor, frames, rows, firstSegment };
  }

  /** Names the scores that the next step is to keep, or gives their gradients: see `TensorPool.slots`. */
  setSlots(ranges: Int32Array, entries: Matrix): void {
    const { slots } = this.#lowered.pool;
    this.#executor.write(slots.ranges, ranges);
    this.#executor.write(slots.entries, entries.data);
  }

  slotScores(count: number): Promise<Float32Array> {
    return this.#executor.read(this.#lowered.pool.slots.scores, 0, count);
  }

  /** With lattices, `train` only scores a step, and `learn` finishes it. */
  run(pass: PassName | 'learn', steps: readonly StepParams[]): Promise<void> {
    return this.#executor.run(pass, steps);
  }

  /** The criteria's ids, the run's own first. */
  get criteria(): readonly string[] {
    return this.#lowered.criteria.map(({ id }) => id);
  }

  /** The figures of neighbouring batches of the present fill. */
  async results(batches: readonly Batch[]): Promise<Results> {
    const [{ cursor: first }] = batches;
    const rows = sum(batches.map(({ frames }) => frames));
    const reads = this.#lowered.criteria.map(async ({ results, axis }) => {
      const table = { rows, cols: RESULT_COLUMNS, data: await this.#executor.read(results, first, rows) };
      if (axis === 0) return table.data;
      // A step's rows start at its cursor on every axis, so at a lower rate there are gaps between them.
      const parts = batches.map((batch) =>
        rowsOf(table, batch.cursor - first, rowsOn(this.stepOf(batch, EVALUATION), axis)),
      );
      return joinedAll(parts.map(({ data }) => data));
    });
    return { frames: sum(batches.map(({ counted }) => counted)), tables: await Promise.all(reads) };
  }

  /** What the run's criterion, or else the output layer, was given in the batch last evaluated: by segment, less margins. */
  async outputs(batch: Batch): Promise<Output[]> {
    const { output, pool } = this.#lowered;
    const stride = pool.strides[output.axis ?? 0];
    const rows = liveRows(output, this.stepOf(batch, EVALUATION));
    const all = { rows, cols: output.cols, data: await this.#executor.read(output, 0, rows) };
    let [cursor, row] = [batch.cursor, 0];
    return (batch.segments ?? [{ count: batch.frames, before: 0, after: 0 }]).map(
      ({ count, before, after }) => {
        const frames = count - before - after;
        const own = {
          ...rowsOf(all, row + before / stride, rowsAt(stride, frames)),
          first: cursor + before,
          frames,
          stride,
        };
        cursor += count;
        row += rowsAt(stride, count);
        return own;
      },
    );
  }

  /**
   * Times each op of training steps at rate 0, for up to half a second. That spoils the optimiser's state.
   * Nothing, if the device has no clock or has had no examples.
   */
  async profile(): Promise<Profile | undefined> {
    if (!this.#sample) return undefined;
    const params = this.stepOf(this.#sample, EVALUATION);
    const runs: number[][] = [];
    const end = performance.now() + PROFILE_MS;
    do {
      const seconds = await this.#executor.time('train', params);
      if (!seconds) return undefined;
      runs.push(seconds);
    } while (runs.length < PROFILE_STEPS && performance.now() < end);
    const means = runs[0].map((_, op) => runs.reduce((sum, run) => sum + run[op], 0) / runs.length);
    return profileOf(this.#lowered.training!.ops, means);
  }

  /** Runs both passes with no update, and gives each layer's output and the gradient there. */
  async signals(
    params: StepParams,
  ): Promise<Map<string, { output?: Float32Array; gradient?: Float32Array }>> {
    await this.#executor.run('trace', [params]);
    const read = (tensor?: Tensor): Promise<Float32Array> | undefined =>
      tensor && this.#executor.read(tensor, 0, liveRows(tensor, params));
    const reads = [...this.#lowered.training!.signals].map(async ([id, tensors]) => {
      const [output, gradient] = await Promise.all([read(tensors.output), read(tensors.gradient)]);
      return [id, { output, gradient }] as const;
    });
    return new Map(await Promise.all(reads));
  }

  dispose(): void {
    this.#executor.dispose();
  }

  #named(name: string): Tensor | undefined {
    return this.#lowered.parameters.get(name) ?? this.#state.find((tensor) => tensor.name === name);
  }

  #writeIfUsed(table: Tensor, rows: number, values: Float32Array | Int32Array): void {
    if (this.#loaded.has(table)) this.#executor.write(table, values.subarray(0, rows * table.cols));
  }
}

/** The rows that this many frames have at a stride. */
export function rowsAt(stride: number, frames: number): number {
  return Math.max(Math.ceil(frames / stride), Math.min(frames, 1));
}

function segmentTable(steps: NonNullable<Fill['segments']>, stride: number): Int32Array {
  const table: number[] = [];
  for (const segments of steps) {
    let first = 0;
    for (const { count } of segments) {
      table.push(first, rowsAt(stride, count));
      first += rowsAt(stride, count);
    }
  }
  return Int32Array.from(table);
}

function countedRows({ count, examples }: Fill, rows: number): Float32Array {
  const counted = new Float32Array(rows);
  for (let at = 0; at < count * EXAMPLE_COLUMNS; at += EXAMPLE_COLUMNS)
    if (examples[at + 2] > 0) counted[examples[at]] = 1;
  return counted;
}

/** A segment's tokens are its frames' classes in order, less the blanks. */
function textOf({ examples, targets, segments = [] }: Fill): Record<'transcripts' | 'tokens', Int32Array> {
  const [transcripts, tokens]: number[][] = [[], []];
  let at = 0;
  for (const { count } of segments.flat()) {
    const first = tokens.length;
    for (const end = at + count * EXAMPLE_COLUMNS; at < end; at += EXAMPLE_COLUMNS) {
      const token = examples[at + 2] > 0 ? targets.data[examples[at + 1] * targets.cols] : 0;
      if (token > 0) tokens.push(token);
    }
    if (tokens.length - first > MAX_TOKENS) {
      throw new UserError(
        `An utterance has ${tokens.length - first} tokens, and CTC takes at most ${MAX_TOKENS}. Cut it into shorter ones.`,
      );
    }
    transcripts.push(first, tokens.length - first);
  }
  return { transcripts: Int32Array.from(transcripts), tokens: Int32Array.from(tokens) };
}

/** Keeps a failure from counting as unhandled in the time before the promise is awaited. */
export function awaitedLater<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
