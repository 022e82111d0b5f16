// Lays a program out in wasm memory: the records that assembly/records.ts reads, the tensors and the scratch.
import { roundUp } from '../../base/units.ts';
import { pickDistances } from '../layout.ts';
import {
  byKind,
  isBroadcast,
  tensorsOf,
  type ByKind,
  type Op,
  type Program,
  type Stage,
  type Tensor,
} from '../ops.ts';
import { FREE_ADDRESS, OpCode, PANEL, SCRATCH_BYTES, StageCode } from './assembly/codes.ts';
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

/** An op's code, and its tensors other than the output. */
const OPS: ByKind<Op, [], readonly [OpCode, Tensor, (Tensor | undefined)?, (Tensor | Int32Array)?]> = {
  gemm: ({ form, a, b }) => [OpCode[`Gemm${form}`], a, b],
  map: ({ source }) => [OpCode.Map, source],
  columnSum: ({ source }) => [OpCode.ColumnSum, source],
  gather: ({ source, examples, picks }) => [
    OpCode.Gather,
    source,
    examples,
    pickDistances(picks, strideOf(source), picks.length),
  ],
  scatter: ({ source, examples }) => [OpCode.Scatter, source, examples],
  softmaxCe: ({ scores, targets, results }) => [OpCode.SoftmaxCe, scores, targets, results],
};

const STAGES: ByKind<Stage, [], StageCode> = {
  add: () => StageCode.Add,
  multiply: () => StageCode.Multiply,
  sigmoid: () => StageCode.Sigmoid,
  sigmoidSlope: () => StageCode.SigmoidSlope,
  sgd: ({ decays }) => (decays ? StageCode.SgdWithDecay : StageCode.Sgd),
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
    this.scratch = Array.from({ length: threads }, () => this.#reserve(SCRATCH_BYTES));
    for (const tensor of tensorsOf(program)) this.tensors.set(tensor, this.#reserve(bytesOf(tensor)));
    for (const [name, ops] of Object.entries(program)) {
      this.lists.set(
        name,
        ops.reduceRight((next, op) => this.#op(op, threads, next), 0),
      );
    }
  }

  #op(op: Op, threads: number, next: number): number {
    const [code, first, second, third] = byKind(OPS, op);
    const { rows, cols } = tilingOf(op, threads);
    const tensors = [op.out, first, second, third].map((tensor) => this.#tensor(tensor));
    const stages = ('stages' in op ? op.stages : []).reduceRight(
      (rest, stage) => this.#stage(stage, rest),
      0,
    );
    return this.#record([code, rows, cols, ...tensors, stages, next]);
  }

  #stage(stage: Stage, next: number): number {
    const operand = 'operand' in stage ? this.#tensor(stage.operand, isBroadcast(stage.operand)) : 0;
    return this.#record([byKind(STAGES, stage), operand, next]);
  }

  #tensor(tensor: Tensor | Int32Array | undefined, broadcast = false): number {
    if (!tensor) return 0;
    if (tensor instanceof Int32Array) return this.#record([this.#record(tensor), 0, 1, tensor.length]);
    const rows = tensor.kind === 'batch' ? 0 : tensor.rows;
    return this.#record([this.tensors.get(tensor)!, broadcast ? 0 : 4 * strideOf(tensor), rows, tensor.cols]);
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
