// The closed set of operations that every network lowers to. A back end does this arithmetic and no more.
import { isUpdate, operandsOf, type Pointwise } from './pointwise.ts';

/** A matrix on the device, known by identity. It starts as zeros; its layout there is the back end's affair. */
export interface Tensor {
  readonly name: string;
  /**
   * - `batch`: `perFrame` rows for each frame of a step. Only those of the step's frames are in use.
   * - `fixed`: a parameter, its gradient or its optimiser state.
   * - `table`: part of the SGD buffer, looked up by row number. Only a table may hold integers.
   */
  readonly kind: 'batch' | 'fixed' | 'table';
  readonly rows: number;
  readonly cols: number;
  readonly perFrame: number;
}

/** What may change from one step to the next, with nothing allocated or compiled. */
export interface StepParams extends Coefficients {
  /** Frames in this step. */
  readonly frames: number;
  /** The row of the example table at which they start. */
  readonly cursor: number;
  /** 32 random bits, from which the step's masks are drawn. */
  readonly random: number;
}

/** What the updates read, in the order in which the kernels keep them. */
export const COEFFICIENTS = ['momentum', 'step', 'decayBefore', 'decayAfter', 'beta2', 'epsilon'] as const;
export type Coefficients = Readonly<Record<(typeof COEFFICIENTS)[number], number>>;

export const NO_UPDATE: Coefficients = {
  momentum: 0,
  step: 0,
  decayBefore: 0,
  decayAfter: 0,
  beta2: 0,
  epsilon: 1,
};

/** For a step on the first examples that moves no parameter. */
export function bareStep(frames: number): StepParams {
  return { ...NO_UPDATE, frames, cursor: 0, random: 0 };
}

/** The frames of a step in which all the tensor's rows are in use. */
export function fullFrames({ kind, rows, perFrame }: Tensor): number {
  return kind === 'batch' ? rows / perFrame : rows;
}

export function liveRows({ kind, rows, perFrame }: Tensor, frames: number): number {
  return kind === 'batch' ? frames * perFrame : rows;
}

interface Basic {
  /** The layer that it works for, for profiles. */
  readonly layer: string;
  readonly out: Tensor;
}

/** An op whose results pass through epilogue before they are stored. */
interface WithEpilogue extends Basic {
  readonly epilogue: readonly Pointwise[];
}

/** A·B, A·Bᵀ or Aᵀ·B. */
export interface Gemm extends WithEpilogue {
  readonly kind: 'gemm';
  readonly form: 'NN' | 'NT' | 'TN';
  readonly a: Tensor;
  readonly b: Tensor;
}

/** The epilogue alone. */
export interface MapOp extends WithEpilogue {
  readonly kind: 'map';
  readonly source: Tensor;
}

/** One row: the sum of the source's rows. */
export interface ColumnSum extends WithEpilogue {
  readonly kind: 'columnSum';
  readonly source: Tensor;
}

/** One column: the sum of the source's columns. */
export interface RowSum extends WithEpilogue {
  readonly kind: 'rowSum';
  readonly source: Tensor;
}

/** The source's values in the same order, in rows of another length. */
export interface Reshape extends WithEpilogue {
  readonly kind: 'reshape';
  readonly source: Tensor;
}

/** The softmax of each row. */
export interface Softmax extends Basic {
  readonly kind: 'softmax';
  readonly source: Tensor;
}

/** Where a gathered column comes from. */
export interface Pick {
  /** Rows before (negative) or after the centre row. */
  readonly offset: number;
  readonly column: number;
}

/** Column c of row r is `picks[c]` of the source, or zero if that is null. */
export interface Gather extends WithEpilogue {
  readonly kind: 'gather';
  readonly source: Tensor;
  /** Names the centre row of each frame. Without it, the centre is r. */
  readonly examples?: Tensor;
  readonly picks: readonly (Pick | null)[];
}

/** The example table's columns, all integers: centre row, first target, number of targets, and the host's own. */
export const EXAMPLE_COLUMNS = 4;

/** Makes each frame's targets, rows of (class, weight), into one dense row. Repeated classes add up. */
export interface Scatter extends Basic {
  readonly kind: 'scatter';
  readonly source: Tensor;
  readonly examples: Tensor;
}

/** The inverse: for each of a frame's `entries`, the same row of the table `out` gets the source's value for its class. */
export interface Collect extends Basic {
  readonly kind: 'collect';
  readonly source: Tensor;
  readonly examples: Tensor;
  readonly entries: Tensor;
}

/** The result table's columns: loss, the frame's weight if it is right or else 0, and its weight. */
export const RESULT_COLUMNS = 3;

/**
 * With P the softmax of a row of scores, T its targets and w = ΣT: `out` gets the gradient w·P − T, and the
 * frame's row of `results` its figures. The loss is −ΣT·max(ln P, LOG_FLOOR), and not finite if a score is NaN or +∞.
 * A frame is right if its first highest score is its first highest target.
 */
export interface SoftmaxCe extends Basic {
  readonly kind: 'softmaxCe';
  readonly scores: Tensor;
  readonly targets: Tensor;
  readonly results: Tensor;
}

/** Enters a column of losses in the result table `out`, as frames of weight 1 that are not right. */
export interface RecordLoss extends Basic {
  readonly kind: 'recordLoss';
  readonly source: Tensor;
}

export type Op =
  Gemm | MapOp | ColumnSum | RowSum | Reshape | Gather | Scatter | Collect | Softmax | SoftmaxCe | RecordLoss;

/** A table with an entry for every kind, so that a missing one does not compile. */
export type ByKind<Union extends { kind: string }, Args extends unknown[], Result> = {
  readonly [Kind in Union['kind']]: (item: Extract<Union, { kind: Kind }>, ...args: Args) => Result;
};

export function byKind<Union extends { kind: string }, Args extends unknown[], Result>(
  table: ByKind<Union, Args, Result>,
  item: Union,
  ...args: Args
): Result {
  const entry = table[item.kind as Union['kind']] as (item: Union, ...args: Args) => Result;
  return entry(item, ...args);
}

/** The tensors that an op names, other than its output and its epilogue's operands, in the order declared above. */
export function argumentsOf(op: Op): Tensor[] {
  if (op.kind === 'gemm') return [op.a, op.b];
  if (op.kind === 'softmaxCe') return [op.scores, op.targets, op.results];
  if (op.kind === 'collect') return [op.source, op.examples, op.entries];
  return 'examples' in op && op.examples ? [op.source, op.examples] : [op.source];
}

export function epilogueOf(op: Op): readonly Pointwise[] {
  return 'epilogue' in op ? op.epilogue : [];
}

export function inputsOf(op: Op): Tensor[] {
  return [...argumentsOf(op), ...operandsOf(epilogueOf(op))];
}

export function outputsOf(op: Op): Tensor[] {
  return [op.out, ...operandsOf(epilogueOf(op).filter(isUpdate))];
}

/** Named op lists over shared tensors. */
export type Program = Readonly<Record<string, readonly Op[]>>;

export function tensorsOf(program: Program): Tensor[] {
  const ops = Object.values(program).flat();
  return [...new Set(ops.flatMap((op) => [...inputsOf(op), ...outputsOf(op)]))];
}
