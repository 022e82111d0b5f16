// Lays a program out in wasm memory: the records that assembly/records.ts reads, the tensors and the scratch.
import { roundUp } from '../../base/units.ts';
import { pickDistances, rowCode } from '../layout.ts';
import {
  argumentsOf,
  byKind,
  epilogueOf,
  tensorsOf,
  type ByKind,
  type Gather,
  type Op,
  type Program,
  type Tensor,
} from '../ops.ts';
import { isBroadcast, type Pointwise } from '../pointwise.ts';
import { FREE_ADDRESS, OpCode, PANEL, SCRATCH_BYTES, PointwiseCode } from './assembly/codes.ts';
import { tilingOf } from './tiling.ts';

const CACHE_LINE = 64;

/** Values from one row to the next. */
export function strideOf({ kind, cols }: Tensor): number {
  if (kind === 'table') return cols;
  const stride = roundUp(cols, CACHE_LINE / 4);
  // Rows a power of two apart would all compete for the same few sets of the cache.
  return stride % 128 === 0 ? stride + CACHE_LINE / 4 : stride;
}

export function bytesOf(tensor: Tensor): number {
  return 4 * strideOf(tensor) * roundUp(tensor.rows, PANEL);
}

const OP_CODES: ByKind<Op, [], OpCode> = {
  gemm: ({ form }) => OpCode[`Gemm${form}`],
  map: () => OpCode.Map,
  columnSum: () => OpCode.ColumnSum,
  rowSum: () => OpCode.RowSum,
  reshape: () => OpCode.Reshape,
  gather: () => OpCode.Gather,
  scatter: () => OpCode.Scatter,
  collect: () => OpCode.Collect,
  softmax: () => OpCode.Softmax,
  softmaxCe: () => OpCode.SoftmaxCe,
  recordLoss: () => OpCode.RecordLoss,
};

/** Addresses are in bytes. Nothing is allocated here, so a program of any size can be measured. */
export class MemoryPlan {
  readonly tensors = new Map<Tensor, number>();
  /** The first op of each list. */
  readonly lists = new Map<string, number>();
  /** One for each thread, the caller's first. */
  readonly scratch: readonly number[];
  /** What to write where, before the first step. */
  readonly records: [address: number, words: ArrayLike<number>][] = [];
  bytes = FREE_ADDRESS;
  readonly #blockRows: number;

  constructor(program: Program, threads: number, blockRows: number) {
    this.#blockRows = blockRows;
    this.scratch = Array.from({ length: threads }, () => this.#reserve(SCRATCH_BYTES));
    for (const tensor of tensorsOf(program)) this.tensors.set(tensor, this.#reserve(bytesOf(tensor)));
    for (const [name, ops] of Object.entries(program)) {
      const first = ops.reduceRight((next, op) => this.#op(op, next), 0);
      this.lists.set(name, first);
    }
  }

  #op(op: Op, next: number): number {
    const { rows, cols } = tilingOf(op, this.scratch.length);
    const [out, first, second = 0, third = 0] = [op.out, ...argumentsOf(op)].map((tensor) =>
      this.#tensor(tensor),
    );
    const epilogue = epilogueOf(op).reduceRight((rest, pointwise) => this.#pointwise(pointwise, rest), 0);
    const last = op.kind === 'gather' ? this.#picks(op) : third;
    const code = byKind(OP_CODES, op);
    return this.#record([code, rows, cols, this.#blockRows, out, first, second, last, epilogue, next]);
  }

  #pointwise({ kind, operands, constants }: Pointwise, next: number): number {
    const [first = 0, second = 0] = operands.map((operand) => this.#tensor(operand, isBroadcast(operand)));
    const bits = new Int32Array(Float32Array.from(constants).buffer);
    return this.#record([PointwiseCode[kind], first, second, ...bits, next]);
  }

  #tensor(tensor: Tensor, broadcast = false): number {
    const stride = broadcast ? 0 : 4 * strideOf(tensor);
    return this.#record([this.tensors.get(tensor)!, stride, rowCode(tensor), tensor.cols]);
  }

  /** As a tensor of one row. */
  #picks({ picks, source }: Gather): number {
    const distances = this.#record(pickDistances(picks, strideOf(source), picks.length));
    return this.#record([distances, 0, 1, picks.length]);
  }

  #record(words: ArrayLike<number>): number {
    const address = this.#reserve(4 * words.length);
    this.records.push([address, words]);
    return address;
  }

  #reserve(bytes: number): number {
    const address = this.bytes;
    this.bytes += roundUp(bytes, CACHE_LINE);
    return address;
  }
}
