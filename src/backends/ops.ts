// The closed set of operations that every network lowers to. A back end does this arithmetic and no more.
import { isUpdate, operandsOf, type Pointwise } from './pointwise.ts';
import type { TimeOp } from './time-ops.ts';

/** A matrix on the device, known by identity. It starts as zeros; its layout there is the back end's affair. */
export interface Tensor {
  readonly name: string;
  /**
   * - `batch`: `perFrame` rows for each row that a step has on the tensor's axis. Only those are in use.
   * - `fixed`: a parameter, its gradient or its optimiser state.
   * - `table`: part of the SGD buffer, looked up by row number. Only a table may hold integers.
   */
  readonly kind: 'batch' | 'fixed' | 'table';
  readonly rows: number;
  readonly cols: number;
  readonly perFrame: number;
  /** Of a batch: which of `StepParams.rows` counts its rows. The default, 0, is that of the frames. */
  readonly axis?: number;
}

/** What may change from one step to the next, with nothing allocated or compiled. */
export interface StepParams extends Coefficients {
  /** Frames in this step. */
  readonly frames: number;
  /** The row of the example table at which they start. */
  readonly cursor: number;
  /** 32 random bits, from which the step's masks are drawn. */
  readonly random: number;
  /** With segments: the rows on each axis, of which the first is `frames` and the second the number of segments. */
  readonly rows?: readonly number[];
  /** The row of the segment tables at which they start. */
  readonly firstSegment?: number;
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

export function rowsOn({ frames, rows }: StepParams, axis = 0): number {
  return rows?.[axis] ?? frames;
}

export function liveRows({ kind, rows, perFrame, axis }: Tensor, params: StepParams): number {
  return kind === 'batch' ? rowsOn(params, axis) * perFrame : rows;
}

export interface Basic {
  /** The layer that it works for, for profiles. */
  readonly layer: string;
  readonly out: Tensor;
}

/** An op whose results pass through an epilogue before they are stored. */
export interface WithEpilogue extends Basic {
  readonly epilogue: readonly Pointwise[];
}

/** A·B, A·Bᵀ or Aᵀ·B. */
export interface Gemm extends WithEpilogue {
  readonly kind: 'gemm';
  readonly form: 'NN' | 'NT' | 'TN';
  readonly a: Tensor;
  readonly b: Tensor;
  /** The factor that is a gradient, if one is. Mixed precision scales it. */
  readonly gradient?: 'a' | 'b';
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
  /** If set, the sum is divided by the number of rows less this, or by 1 if that is more. */
  readonly lessRows?: number;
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

/** Two tensors side by side. */
export interface Concat extends WithEpilogue {
  readonly kind: 'concat';
  readonly source: Tensor;
  readonly second: Tensor;
}

/** Each row less its mean, over the root of its variance plus `epsilon`. */
export interface LayerNorm extends WithEpilogue {
  readonly kind: 'layerNorm';
  readonly source: Tensor;
  readonly epsilon: number;
}

/** The gradient at that op's source, given the one at its output times the row `gain`. */
export interface LayerNormGradient extends WithEpilogue {
  readonly kind: 'layerNormGradient';
  readonly source: Tensor;
  readonly gradient: Tensor;
  readonly gain: Tensor;
  readonly epsilon: number;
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

/** Enters rows of (loss, weight) in the result table `out`, as frames that are not right. */
export interface RecordLoss extends Basic {
  readonly kind: 'recordLoss';
  readonly source: Tensor;
}

export type Op =
  | Gemm
  | MapOp
  | ColumnSum
  | RowSum
  | Reshape
  | Gather
  | Scatter
  | Collect
  | Softmax
  | SoftmaxCe
  | RecordLoss
  | Concat
  | LayerNorm
  | LayerNormGradient
  | TimeOp;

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

type Access = 'reads' | 'writes' | 'rewrites';
type TensorField<O> = { [Key in keyof O]-?: NonNullable<O[Key]> extends Tensor ? Key : never }[keyof O];

const SOURCE = { source: 'reads' } as const;
const ACROSS = { ...SOURCE, places: 'reads', segments: 'reads' } as const;
const ATTENDING = { ...SOURCE, bias: 'reads', places: 'reads', segments: 'reads' } as const;
const RECURRING = { weights: 'reads', vector: 'reads', segments: 'reads' } as const;

/** What each op does with each tensor that it names beside `out`. The wasm kernels get them in this order. */
const ARGUMENTS: { [O in Op as O['kind']]: Record<Exclude<TensorField<O>, 'out'>, Access> } = {
  gemm: { a: 'reads', b: 'reads' },
  map: SOURCE,
  columnSum: SOURCE,
  rowSum: SOURCE,
  reshape: SOURCE,
  concat: { ...SOURCE, second: 'reads' },
  gather: { ...SOURCE, examples: 'reads' },
  scatter: { ...SOURCE, examples: 'reads' },
  collect: { ...SOURCE, examples: 'reads', entries: 'reads' },
  layerNorm: SOURCE,
  layerNormGradient: { ...SOURCE, gradient: 'reads', gain: 'reads' },
  softmax: SOURCE,
  softmaxCe: { scores: 'reads', targets: 'reads', results: 'rewrites' },
  recordLoss: SOURCE,
  ctc: {
    ...SOURCE,
    segments: 'reads',
    transcripts: 'reads',
    tokens: 'reads',
    trellis: 'writes',
    results: 'rewrites',
  },
  locate: { segments: 'reads' },
  unfold: ACROSS,
  fold: ACROSS,
  pool: ACROSS,
  spread: ACROSS,
  depthwise: { ...SOURCE, weights: 'reads', places: 'reads' },
  depthwiseGradient: { ...SOURCE, gradient: 'reads', places: 'reads' },
  rotate: { ...SOURCE, places: 'reads' },
  attention: { ...ATTENDING, logSums: 'writes' },
  attentionGradient: {
    ...ATTENDING,
    logSums: 'rewrites',
    result: 'reads',
    gradient: 'reads',
    biasGradient: 'writes',
  },
  recurrence: { ...RECURRING, gates: 'writes', cells: 'writes', ...SOURCE },
  recurrenceGradient: {
    ...RECURRING,
    gates: 'reads',
    cells: 'reads',
    gradient: 'reads',
    carried: 'writes',
    productGradient: 'writes',
  },
};

/** `tensor` is absent where the op does without an optional one. */
export function argumentsOf(op: Op): { name: string; access: Access; tensor?: Tensor }[] {
  return Object.entries<Access>(ARGUMENTS[op.kind]).map(([name, access]) => ({
    name,
    access,
    tensor: Reflect.get(op, name),
  }));
}

function argumentsBut(op: Op, unwanted: Access): Tensor[] {
  return argumentsOf(op).flatMap(({ access, tensor }) => (tensor && access !== unwanted ? tensor : []));
}

/** The same op on other tensors. */
export function withTensors(op: Op, replace: (tensor: Tensor) => Tensor): Op {
  const named = argumentsOf(op).map(({ name, tensor }) => [name, tensor && replace(tensor)]);
  const epilogue = epilogueOf(op).map((each) => ({ ...each, operands: each.operands.map(replace) }));
  return { ...op, ...Object.fromEntries(named), ...('epilogue' in op && { epilogue }), out: replace(op.out) };
}

export function epilogueOf(op: Op): readonly Pointwise[] {
  return 'epilogue' in op ? op.epilogue : [];
}

export function inputsOf(op: Op): Tensor[] {
  return [...argumentsBut(op, 'writes'), ...operandsOf(epilogueOf(op))];
}

export function outputsOf(op: Op): Tensor[] {
  return [op.out, ...argumentsBut(op, 'reads'), ...operandsOf(epilogueOf(op).filter(isUpdate))];
}

/** Named op lists over shared tensors. */
export type Program = Readonly<Record<string, readonly Op[]>>;

export function tensorsOf(program: Program): Tensor[] {
  const ops = Object.values(program).flat();
  return [...new Set(ops.flatMap((op) => [...inputsOf(op), ...outputsOf(op)]))];
}
