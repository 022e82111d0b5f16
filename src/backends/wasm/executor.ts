import type { ComputeHost } from '../../base/host.ts';
import type { Executor } from '../backend.ts';
import { copyRows, writeParams } from '../layout.ts';
import type { Program, StepParams, Tensor } from '../ops.ts';
import { BLOCK_ADDRESS, PARAMS_ADDRESS, type Block } from './assembly/codes.ts';
import type { BlockChooser } from './block-chooser.ts';
import { bytesOf, MemoryPlan, strideOf } from './encode.ts';
import { allocate } from './memory.ts';

/** How long steps may keep the caller's thread from its messages and its reading. */
const TURN_MS = 10;

/** The exports of assembly/team.ts that the calling thread uses. */
interface Team {
  run(tile: number, op: number): number;
  rehearse(tile: number): void;
  dismiss(threads: number): void;
}

/** A program in its own shared memory, with its own threads. Steps run on the caller's thread too. */
export class WasmExecutor implements Executor {
  readonly #plan: MemoryPlan;
  readonly #team: Team;
  readonly #host: ComputeHost;
  readonly #chooser: BlockChooser;
  readonly #floats: Float32Array;
  readonly #view: DataView;
  #disposed = false;

  static async start(
    module: WebAssembly.Module,
    program: Program,
    host: ComputeHost,
    chooser: BlockChooser,
  ): Promise<WasmExecutor> {
    const plan = new MemoryPlan(program, host.threads);
    const memory = allocate(plan, true);
    const { exports } = await WebAssembly.instantiate(module, { env: { memory } });
    const executor = new WasmExecutor(exports as unknown as Team, memory, plan, host, chooser);
    try {
      await Promise.all(plan.scratch.slice(1).map((tile) => host.startThread(module, memory, tile)));
    } catch (error) {
      executor.dispose();
      throw error;
    }
    return executor;
  }

  private constructor(
    team: Team,
    { buffer }: WebAssembly.Memory,
    plan: MemoryPlan,
    host: ComputeHost,
    chooser: BlockChooser,
  ) {
    this.#team = team;
    this.#plan = plan;
    this.#host = host;
    this.#chooser = chooser;
    this.#floats = new Float32Array(buffer);
    this.#view = new DataView(buffer);
    for (const [address, words] of plan.records) new Int32Array(buffer).set(words, address / 4);
  }

  write(tensor: Tensor, values: Float32Array | Int32Array): void {
    const { cols } = tensor;
    const floats = new Float32Array(values.buffer, values.byteOffset, values.length);
    copyRows(floats, cols, this.#valuesOf(tensor), strideOf(tensor), { rows: values.length / cols, cols });
  }

  clear(tensor: Tensor): void {
    this.#valuesOf(tensor).fill(0);
  }

  async run(list: string, steps: readonly StepParams[]): Promise<void> {
    let turnEnd = performance.now() + TURN_MS;
    for (const [i, params] of steps.entries()) {
      this.#step(list, params);
      if (performance.now() < turnEnd && i < steps.length - 1) continue;
      await this.#host.yieldTurn();
      turnEnd = performance.now() + TURN_MS;
    }
  }

  async read(tensor: Tensor, firstRow = 0, rows = tensor.rows): Promise<Float32Array> {
    const [stride, { cols }] = [strideOf(tensor), tensor];
    const from = this.#valuesOf(tensor).subarray(firstRow * stride);
    return copyRows(from, stride, new Float32Array(rows * cols), cols, { rows, cols });
  }

  async time(list: string, params: StepParams): Promise<number[]> {
    const seconds: number[] = [];
    this.#step(list, params, seconds);
    return seconds;
  }

  dispose(): void {
    if (!this.#disposed) this.#team.dismiss(this.#plan.scratch.length - 1);
    this.#disposed = true;
  }

  /** `seconds` gets each op's. */
  #step(list: string, params: StepParams, seconds?: number[]): void {
    if (this.#disposed) throw new Error('The program was disposed of while it ran.');
    writeParams(this.#view, PARAMS_ADDRESS, params);
    for (let op = this.#plan.lists.get(list)!; op !== 0;) {
      const started = performance.now();
      this.#view.setInt32(BLOCK_ADDRESS, this.#chooser.block, true);
      op = this.#team.run(this.#plan.scratch[0], op);
      const milliseconds = performance.now() - started;
      seconds?.push(milliseconds / 1000);
      this.#chooser.afterOp(milliseconds, (block) => this.#rehearse(block));
    }
  }

  #rehearse(block: Block): number {
    this.#view.setInt32(BLOCK_ADDRESS, block, true);
    const started = performance.now();
    this.#team.rehearse(this.#plan.scratch[0]);
    return performance.now() - started;
  }

  #valuesOf(tensor: Tensor): Float32Array {
    const start = this.#plan.tensors.get(tensor)! / 4;
    return this.#floats.subarray(start, start + bytesOf(tensor) / 4);
  }
}
