// Runs a network on frames as they arrive. Every op keeps its past rows and computes only those that have become
// certain, so a piece costs what it would within a whole recording, and gives the same bits.
import { joinedAll, type Matrix, rowsOf } from '../../base/matrix.ts';
import { copyRows, writeParams } from '../layout.ts';
import { bareStep, EXAMPLE_COLUMNS, inputsOf, type Op, outputsOf, type Tensor, withTensors } from '../ops.ts';
import { Block, BLOCK_ADDRESS, PARAMS_ADDRESS } from './assembly/codes.ts';
import { MemoryPlan, strideOf } from './encode.ts';
import { allocate } from './memory.ts';

/** The evaluation of a network on one segment. */
export interface StreamProgram {
  readonly ops: readonly Op[];
  readonly output: Tensor;
  readonly frames: Tensor;
  readonly examples: Tensor;
  /** The table of segments and the stride of each axis. */
  readonly axes: readonly { readonly segments: Tensor; readonly stride: number }[];
  /** The rows that the features are spliced with. */
  readonly context: { readonly left: number; readonly right: number };
  /** The frames on either side that a row depends on. */
  readonly reach: { readonly left: number; readonly right: number };
  /** A multiple of every finite stride. */
  readonly alignment: number;
  /** False if an op can only take a segment whole. Each piece is then a segment of its own. */
  readonly incremental: boolean;
}

/** See assembly/alone.ts. */
type RunRows = (tile: number, op: number, first: number, end: number) => number;

/** Whether an op can compute some of its rows and leave the others. */
export function isIncremental({ kind }: Op): boolean {
  return kind !== 'attention' && kind !== 'recurrence';
}

let compiled: Promise<WebAssembly.Module> | undefined;

export class StreamExecutor {
  readonly #program: StreamProgram;
  readonly #plan: MemoryPlan;
  readonly #runRows: RunRows;
  readonly #floats: Float32Array;
  readonly #view: DataView;
  /** For each op's output, the rows on its axis that are certain. */
  readonly #done = new Map<Tensor, number>();
  /** For each op, what it waits for. */
  readonly #inputs: readonly Tensor[][];
  /** The frames that are held. */
  #frames = 0;

  /** `parameters` are by the names of their tensors. */
  static async start(given: StreamProgram, parameters: ReadonlyMap<string, Matrix>): Promise<StreamExecutor> {
    compiled ??= import('virtual:wasm-alone').then((bytes) => WebAssembly.compile(bytes.default));
    const program = given.incremental ? unshared(given) : given;
    const plan = new MemoryPlan({ evaluate: program.ops }, 1);
    const memory = allocate(plan, false);
    const { exports } = await WebAssembly.instantiate(await compiled, { env: { memory } });
    const executor = new StreamExecutor(program, plan, exports.runRows as RunRows, memory);
    for (const tensor of plan.tensors.keys()) {
      const values = tensor.kind === 'fixed' && parameters.get(tensor.name);
      if (values) copyRows(values.data, values.cols, executor.#rowsFrom(tensor), strideOf(tensor), values);
    }
    return executor;
  }

  private constructor(
    program: StreamProgram,
    plan: MemoryPlan,
    runRows: RunRows,
    { buffer }: WebAssembly.Memory,
  ) {
    [this.#program, this.#plan, this.#runRows] = [program, plan, runRows];
    [this.#floats, this.#view] = [new Float32Array(buffer), new DataView(buffer)];
    this.#inputs = program.ops.map((op) => inputsOf(op).filter(({ kind }) => kind === 'batch'));
    const integers = new Int32Array(buffer);
    for (const [address, words] of plan.records) integers.set(words, address / 4);
    const { examples, context } = program;
    for (let t = 0, at = plan.tensors.get(examples)! / 4; t < examples.rows; t++, at += EXAMPLE_COLUMNS)
      integers[at] = context.left + t;
    this.#view.setInt32(BLOCK_ADDRESS, Block.SixByEight, true);
  }

  /**
   * Takes the next frames, with the context's rows around them or no rows at all, and gives the rows of the output
   * that are now certain. The last piece brings out the rest, and the next then begins a new segment.
   */
  push(piece: Matrix, last: boolean): Matrix {
    const { frames: table, examples, context, output } = this.#program;
    const extra = context.left + context.right;
    const count = Math.max(0, piece.rows - extra);
    const parts: Float32Array[] = [];
    for (let taken = 0; taken < count;) {
      if (this.#frames === examples.rows) this.#forget();
      const frames = Math.min(count - taken, examples.rows - this.#frames);
      this.#rowsFrom(table, this.#frames).set(rowsOf(piece, taken, frames + extra).data);
      this.#frames += frames;
      taken += frames;
      if (this.#program.incremental) parts.push(this.#advance(false));
    }
    if (last) {
      if (this.#frames > 0) parts.push(this.#advance(true));
      this.#frames = 0;
      this.#done.clear();
    }
    const data = joinedAll(parts);
    return { rows: data.length / output.cols, cols: output.cols, data };
  }

  #advance(last: boolean): Float32Array {
    const { ops, axes, output, incremental } = this.#program;
    const [done, frames] = [this.#done, this.#frames];
    const rows = axes.map(({ stride }) => Math.max(1, Math.ceil(frames / stride)));
    writeParams(this.#view, PARAMS_ADDRESS, { ...bareStep(frames), rows });
    axes.forEach(({ segments }, axis) => {
      const at = this.#plan.tensors.get(segments);
      if (at) this.#view.setInt32(at + 4, rows[axis], true);
    });
    const given = done.get(output) ?? 0;
    let address = this.#plan.lists.get('evaluate')!;
    ops.forEach((op, i) => {
      const { out } = op;
      const all = out.kind === 'batch' ? rows[out.axis ?? 0] : out.rows;
      const first = incremental && op.kind !== 'locate' ? (done.get(out) ?? 0) : 0;
      const ready = (input: Tensor): number => rowsMadeFrom(op, input, done.get(input)!);
      const end = last ? all : Math.min(all, ...this.#inputs[i].map(ready));
      const perRow = out.perFrame || 1;
      address = this.#runRows(this.#plan.scratch[0], address, first * perRow, end * perRow);
      done.set(out, end);
    });
    const size = { rows: done.get(output)! - given, cols: output.cols };
    const values = new Float32Array(size.rows * size.cols);
    return copyRows(this.#rowsFrom(output, given), strideOf(output), values, size.cols, size);
  }

  /** Makes room, by moving to the start of each tensor the rows that can still be needed. */
  #forget(): void {
    const { reach, alignment, axes } = this.#program;
    const frames = (Math.floor((this.#frames - reach.left - reach.right) / alignment) - 1) * alignment;
    for (const [tensor, done] of this.#done) {
      if (tensor.kind !== 'batch') continue;
      const rows = frames / axes[tensor.axis ?? 0].stride;
      const values = tensor.perFrame * strideOf(tensor);
      this.#rowsFrom(tensor).copyWithin(0, rows * values, done * values);
      this.#done.set(tensor, done - rows);
    }
    this.#frames -= frames;
  }

  #rowsFrom(tensor: Tensor, row = 0): Float32Array {
    return this.#floats.subarray(this.#plan.tensors.get(tensor)! / 4 + row * strideOf(tensor));
  }
}

/** How many of an op's rows follow from the first `rows` of one of its inputs, whatever comes after them. */
function rowsMadeFrom(op: Op, input: Tensor, rows: number): number {
  if (!('source' in op) || input !== op.source) return rows;
  if (op.kind === 'pool') return Math.floor(rows / op.window);
  if (op.kind === 'spread') return rows * op.window;
  if (!('offsets' in op)) return rows;
  return Math.max(0, Math.ceil((rows - Math.max(0, ...op.offsets)) / ('stride' in op ? op.stride : 1)));
}

/** Past rows must stay, so no tensor may take over another's memory. */
function unshared(program: StreamProgram): StreamProgram {
  const latest = new Map<Tensor, Tensor>();
  const ops = program.ops.map((op) => {
    for (const tensor of outputsOf(op)) latest.set(tensor, { ...tensor });
    return withTensors(op, (tensor) => latest.get(tensor) ?? tensor);
  });
  return { ...program, ops, output: latest.get(program.output)! };
}
