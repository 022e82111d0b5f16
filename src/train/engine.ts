import type { Backend, Executor } from '../backends/backend.ts';
import { tensorsOf, type Knobs, type Tensor } from '../backends/ops.ts';
import type { Matrix } from '../base/matrix.ts';
import type { Fill } from '../data/types.ts';
import type { Network } from '../network/analyse.ts';
import type { Parameters } from '../network/initialise.ts';
import { lower, type LoweredNetwork, type PassName } from '../network/lower.ts';
import type { Capacity } from '../network/tensor-pool.ts';

/** A network loaded on a back end, spoken to in parameters and fills rather than tensors. */
export class Engine {
  readonly batchSize: number;
  readonly #lowered: LoweredNetwork;
  readonly #executor: Executor;
  readonly #loaded: ReadonlySet<Tensor>;

  static async load(
    backend: Backend,
    network: Network,
    capacity: Capacity,
    passes: PassName[],
  ): Promise<Engine> {
    const lowered = lower(network, capacity, passes);
    return new Engine(lowered, await backend.load(lowered.program), capacity.batchSize);
  }

  private constructor(lowered: LoweredNetwork, executor: Executor, batchSize: number) {
    this.batchSize = batchSize;
    this.#lowered = lowered;
    this.#executor = executor;
    this.#loaded = new Set(tensorsOf(lowered.program));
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
    for (const tensor of this.#lowered.state) this.#executor.clear(tensor);
  }

  setFill({ count, frames, examples, targets }: Fill): void {
    const { pool } = this.#lowered;
    this.#writeIfUsed(pool.examples, count, examples);
    this.#writeIfUsed(pool.targets, targets.rows, targets.data);
    for (const [stream, { rows, cols, data }] of frames)
      this.#writeIfUsed(pool.frames(stream, cols), rows, data);
  }

  run(pass: PassName, steps: readonly Knobs[]): Promise<void> {
    return this.#executor.run(pass, steps);
  }

  /** The criterion's figures for examples of the present fill, `RESULT_COLUMNS` to each. */
  results(first: number, count: number): Promise<Float32Array> {
    return this.#executor.read(this.#lowered.results, first, count);
  }

  /** What the criterion was given in the last step. */
  async scores(rows: number): Promise<Matrix> {
    const { scores } = this.#lowered;
    return { rows, cols: scores.cols, data: await this.#executor.read(scores, 0, rows) };
  }

  dispose(): void {
    this.#executor.dispose();
  }

  #writeIfUsed(table: Tensor, rows: number, values: Float32Array | Int32Array): void {
    if (this.#loaded.has(table)) this.#executor.write(table, values.subarray(0, rows * table.cols));
  }
}
