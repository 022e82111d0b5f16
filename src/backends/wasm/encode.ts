// Lays a program out in wasm memory: the records that assembly/records.ts reads, the tensors and the scratch.
import { roundUp } from '../../base/units.ts';
import { pickDistances, rowCode } from '../layout.ts';
import {
  argumentsOf,
  byKind,
  epilogueOf,
  tensorsOf,
  type ByKind,
  type Op,
  type Program,
  type Tensor,
} from '../ops.ts';
import { isBroadcast, type Pointwise } from '../pointwise.ts';
import type { Attending, Recurring, Taps } from '../time-ops.ts';
import { FREE_ADDRESS, OpCode, PANEL, SCRATCH_BYTES, PointwiseCode } from './assembly/codes.ts';
import { scratchBytesOf, tilingOf } from './tiling.ts';

const CACHE_LINE = 64;

/** Values from one row to the next. */
export function strideOf({ kind, cols }: Tensor): number {
  if (kind === 'table') return cols;
  const stride = roundUp(cols, CACHE_LINE / 4);
  // Rows a power of two apart would all compete for the same few sets of the cache.
  return stride % 128 === 0 ? stride + CACHE_LINE / 4 : stride;
}

/** A kernel may read on for a panel, and from the last segment of a batch that may start at any row. */
export function bytesOf(tensor: Tensor): number {
  return 4 * strideOf(tensor) * (roundUp(tensor.rows, PANEL) + (tensor.kind === 'batch' ? PANEL : 0));
}

/** An array stands for its address. */
type Word = number | boolean | Int32Array;

const bitsOf = (value: number): number => new Int32Array(Float32Array.of(value).buffer)[0];
const listOf = (values: readonly number[]): Word[] => [Int32Array.from(values), values.length];
const tapsOf = ({ offsets, stride, edges }: Taps): Word[] => [...listOf(offsets), stride, edges === 'repeat'];
const windowOf = ({ heads, left, right }: Attending): Word[] => [heads, left, right];
const cellOf = ({ cell, reversed, cellLimit }: Recurring): Word[] => [
  cell === 'gru',
  reversed,
  bitsOf(cellLimit),
];

/** Each op's code, then the words that follow its tensors. A pass that shares a record with its gradient has nulls there. */
const ENCODINGS: ByKind<Op, [], [OpCode, ...Word[]]> = {
  gemm: ({ form }) => [OpCode[`Gemm${form}`]],
  map: () => [OpCode.Map],
  columnSum: ({ lessRows = -1 }) => [OpCode.ColumnSum, lessRows],
  rowSum: () => [OpCode.RowSum],
  reshape: () => [OpCode.Reshape],
  concat: () => [OpCode.Concat],
  gather: ({ picks, source }) => [OpCode.Gather, pickDistances(picks, strideOf(source), picks.length)],
  scatter: () => [OpCode.Scatter],
  collect: () => [OpCode.Collect],
  layerNorm: ({ epsilon }) => [OpCode.LayerNorm, bitsOf(epsilon)],
  layerNormGradient: ({ epsilon }) => [OpCode.LayerNormGradient, bitsOf(epsilon)],
  softmax: () => [OpCode.Softmax],
  softmaxCe: () => [OpCode.SoftmaxCe],
  recordLoss: () => [OpCode.RecordLoss],
  ctc: () => [OpCode.Ctc],
  locate: () => [OpCode.Locate],
  unfold: (op) => [OpCode.Unfold, ...tapsOf(op)],
  fold: (op) => [OpCode.Fold, ...tapsOf(op)],
  pool: ({ window, reduction }) => [OpCode.Pool, window, reduction === 'mean', reduction === 'max'],
  spread: ({ window, shared }) => [OpCode.Spread, window, shared],
  depthwise: ({ offsets }) => [OpCode.Depthwise, ...listOf(offsets)],
  depthwiseGradient: ({ offsets }) => [OpCode.DepthwiseGradient, ...listOf(offsets)],
  rotate: ({ angles, headSize, inverse }) => [
    OpCode.Rotate,
    new Int32Array(angles.buffer),
    headSize,
    bitsOf(inverse ? -1 : 1),
  ],
  attention: (op) => [OpCode.Attention, 0, 0, 0, ...windowOf(op)],
  attentionGradient: (op) => [OpCode.AttentionGradient, ...windowOf(op)],
  recurrence: (op) => [OpCode.Recurrence, 0, 0, ...cellOf(op)],
  recurrenceGradient: (op) => [OpCode.RecurrenceGradient, ...cellOf(op)],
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

  constructor(program: Program, threads: number) {
    const scratchBytes = Object.values(program)
      .flat()
      .reduce((most, op) => Math.max(most, scratchBytesOf(op)), SCRATCH_BYTES);
    this.scratch = Array.from({ length: threads }, () => this.#reserve(scratchBytes));
    for (const tensor of tensorsOf(program)) this.tensors.set(tensor, this.#reserve(bytesOf(tensor)));
    for (const [name, ops] of Object.entries(program)) {
      const first = ops.reduceRight((next, op) => this.#op(op, next), 0);
      this.lists.set(name, first);
    }
  }

  #op(op: Op, next: number): number {
    const { rows, cols } = tilingOf(op, this.scratch.length);
    const tensors = argumentsOf(op).map(({ tensor }) => (tensor ? this.#tensor(tensor) : 0));
    const epilogue = epilogueOf(op).reduceRight((rest, pointwise) => this.#pointwise(pointwise, rest), 0);
    const [code, ...settings] = byKind(ENCODINGS, op);
    const words = settings.map((word) => (word instanceof Int32Array ? this.#record(word) : Number(word)));
    return this.#record([code, rows, cols, this.#tensor(op.out), epilogue, next, ...tensors, ...words]);
  }

  #pointwise({ kind, operands, constants }: Pointwise, next: number): number {
    const [first = 0, second = 0] = operands.map((operand) => this.#tensor(operand, isBroadcast(operand)));
    return this.#record([PointwiseCode[kind], first, second, ...constants.map(bitsOf), next]);
  }

  #tensor(tensor: Tensor, broadcast = false): number {
    const stride = broadcast ? 0 : 4 * strideOf(tensor);
    return this.#record([this.tensors.get(tensor)!, stride, rowCode(tensor), tensor.cols, tensor.axis ?? 0]);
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
