// The closed set of operations that every network lowers to. A back end does this arithmetic and no more.

/** A matrix on the device, known by identity. It starts as zeros; its layout there is the back end's affair. */
export interface Tensor {
  readonly name: string;
  /**
   * - `batch`: a row for each frame of a step. Only the first `Knobs.rows` are in use.
   * - `fixed`: a parameter, its gradient or its optimiser state.
   * - `table`: part of the SGD buffer, looked up by row number. Only a table may hold integers.
   */
  readonly kind: 'batch' | 'fixed' | 'table';
  readonly rows: number;
  readonly cols: number;
}

/** What may change from one step to the next, with nothing allocated or compiled. */
export interface Knobs {
  /** Frames in this step. */
  readonly rows: number;
  /** The row of the example table at which they start. */
  readonly cursor: number;
  /** The coefficients of the `sgd` stage. */
  readonly momentum: number;
  readonly step: number;
  readonly decay: number;
}

/**
 * An element-wise step on a value x on its way to an op's output. An operand has the output's shape, or is
 * one `fixed` row that serves every row.
 */
export type Stage =
  | { readonly kind: 'add'; readonly operand: Tensor }
  | { readonly kind: 'multiply'; readonly operand: Tensor }
  | { readonly kind: 'sigmoid' }
  /** x · y · (1 − y), where the operand y is the sigmoid's output. */
  | { readonly kind: 'sigmoidSlope'; readonly operand: Tensor }
  /**
   * x is a gradient, the operand the velocity V, and the op's output the parameter P. V ← momentum · V + x;
   * the result is P − step · V, less `decay` times itself if the parameter decays.
   */
  | { readonly kind: 'sgd'; readonly operand: Tensor; readonly decays: boolean };

/** WebGPU promises 8 storage buffers to a kernel, and an op needs up to 4 for itself. */
export const MAX_STAGE_OPERANDS = 4;

/** An op whose results pass through stages before they are stored. */
export interface Staged {
  readonly stages: readonly Stage[];
  readonly out: Tensor;
}

/** A·B, A·Bᵀ or Aᵀ·B. */
export interface Gemm extends Staged {
  readonly kind: 'gemm';
  readonly form: 'NN' | 'NT' | 'TN';
  readonly a: Tensor;
  readonly b: Tensor;
}

/** The stages alone. */
export interface MapOp extends Staged {
  readonly kind: 'map';
  readonly source: Tensor;
}

/** One row: the sum of the source's rows. */
export interface ColumnSum extends Staged {
  readonly kind: 'columnSum';
  readonly source: Tensor;
}

/** Where a gathered column comes from. */
export interface Pick {
  /** Rows before (negative) or after the centre row. */
  readonly offset: number;
  readonly column: number;
}

/** Column c of row r is `picks[c]` of the source, or zero if that is null. */
export interface Gather extends Staged {
  readonly kind: 'gather';
  readonly source: Tensor;
  /** Names the centre row of each frame. Without it, the centre is r. */
  readonly examples?: Tensor;
  readonly picks: readonly (Pick | null)[];
}

/** The example table's columns, all integers: centre row, first target, number of targets, and the host's own. */
export const EXAMPLE_COLUMNS = 4;

/** Makes each frame's targets, rows of (class, weight), into one dense row. Repeated classes add up. */
export interface Scatter {
  readonly kind: 'scatter';
  readonly source: Tensor;
  readonly examples: Tensor;
  readonly out: Tensor;
}

/** The result table's columns: loss, the frame's weight if it is right or else 0, and its weight. */
export const RESULT_COLUMNS = 3;

/**
 * With P the softmax of a row of scores, T its targets and w = ΣT: `out` gets the error w·P − T, and the
 * frame's row of `results` its figures. The loss is −ΣT·max(ln P, LOG_FLOOR), and NaN if a score is.
 * A frame is right if its first highest score is its first highest target.
 */
export interface SoftmaxCe {
  readonly kind: 'softmaxCe';
  readonly scores: Tensor;
  readonly targets: Tensor;
  readonly results: Tensor;
  readonly out: Tensor;
}

export type Op = Gemm | MapOp | ColumnSum | Gather | Scatter | SoftmaxCe;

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

export function stageOperands(stages: readonly Stage[]): Tensor[] {
  return stages.flatMap((stage) => ('operand' in stage ? [stage.operand] : []));
}

/** Whether a stage's operand is one row that serves them all. */
export function isBroadcast(operand: Tensor): boolean {
  return operand.kind === 'fixed' && operand.rows === 1;
}

const OWN_INPUTS: ByKind<Op, [], Tensor[]> = {
  gemm: (op) => [op.a, op.b],
  map: (op) => [op.source],
  columnSum: (op) => [op.source],
  gather: (op) => (op.examples ? [op.source, op.examples] : [op.source]),
  scatter: (op) => [op.source, op.examples],
  softmaxCe: (op) => [op.scores, op.targets],
};

export function inputsOf(op: Op): Tensor[] {
  return [...byKind(OWN_INPUTS, op), ...('stages' in op ? stageOperands(op.stages) : [])];
}

export function outputsOf(op: Op): Tensor[] {
  if (op.kind === 'softmaxCe') return [op.out, op.results];
  const state = 'stages' in op ? stageOperands(op.stages.filter((stage) => stage.kind === 'sgd')) : [];
  return [op.out, ...state];
}

/** Named op lists over shared tensors. */
export type Program = Readonly<Record<string, readonly Op[]>>;

export function tensorsOf(program: Program): Tensor[] {
  const ops = Object.values(program).flat();
  return [...new Set(ops.flatMap((op) => [...inputsOf(op), ...outputsOf(op)]))];
}
