// The element-wise steps that a value x can take on its way to an op's output.
import type { Tensor } from './ops.ts';

/** An operand has the output's shape, or is one `fixed` row that serves every row. */
export interface Stage<Kind extends string = StageKind> {
  readonly kind: Kind;
  readonly operands: readonly Tensor[];
  readonly constants: readonly [number, number];
}

export type StageKind = keyof typeof stage;

/** WebGPU promises a kernel 8 storage buffers, and an op needs up to 4 for itself. */
export const MAX_STAGE_OPERANDS = 4;
export const MAX_STAGES = 8;

function make<Kind extends string>(kind: Kind, operands: Tensor[] = [], first = 0, second = 0): Stage<Kind> {
  return { kind, operands, constants: [first, second] };
}

export const stage = {
  /** x + factor · operand */
  add: (operand: Tensor, factor = 1): Stage<'add'> => make('add', [operand], factor),
  multiply: (operand: Tensor): Stage<'multiply'> => make('multiply', [operand]),
  scale: (factor: number): Stage<'scale'> => make('scale', [], factor),

  // Each function, and x times its slope at the point where its output was y.
  sigmoid: (): Stage<'sigmoid'> => make('sigmoid'),
  sigmoidSlope: (y: Tensor): Stage<'sigmoidSlope'> => make('sigmoidSlope', [y]),
  tanh: (): Stage<'tanh'> => make('tanh'),
  tanhSlope: (y: Tensor): Stage<'tanhSlope'> => make('tanhSlope', [y]),
  relu: (): Stage<'relu'> => make('relu'),
  reluSlope: (y: Tensor): Stage<'reluSlope'> => make('reluSlope', [y]),
  /** ln x, and no less than `LOG_FLOOR`. */
  log: (): Stage<'log'> => make('log'),
  /** Unlike the others it takes the function's input. Below the floor the slope is 0. */
  logSlope: (input: Tensor): Stage<'logSlope'> => make('logSlope', [input]),

  /**
   * 0 with probability `rate`, and otherwise x / (1 − rate). The value at index i, counted row by row, is dropped
   * if the top 24 bits of mix(mix(Knobs.random + salt) + i · GOLDEN) are under rate · 2²⁴. So a second stage with
   * the same salt, a whole number under 2²⁴, has the same mask.
   */
  dropout: (rate: number, salt: number): Stage<'dropout'> => make('dropout', [], rate, salt),

  /** x · min(1, limit / √s), where s is the one value of `squaredNorm`. */
  clip: (squaredNorm: Tensor, limit: number): Stage<'clip'> => make('clip', [squaredNorm], limit),

  // The updates. x is a gradient and the op's output the parameter P; the operands are rewritten. Each finds a
  // direction D, and gives (P·(1 − decay·decayBefore) − rate·step·D) · (1 − decay·decayAfter), from the knobs.
  /** V ← momentum · V + x, and D = V. */
  sgd: (velocity: Tensor, rate: number, decay: number): Stage<'sgd'> => make('sgd', [velocity], rate, decay),
  /** M and S are running means of x and x², by `momentum` and `beta2`, and D = M / (√S + epsilon). */
  adam: (mean: Tensor, square: Tensor, rate: number, decay: number): Stage<'adam'> =>
    make('adam', [mean, square], rate, decay),
};

export function isUpdate({ kind }: Stage): boolean {
  return kind === 'sgd' || kind === 'adam';
}

export function stageOperands(stages: readonly Stage[]): Tensor[] {
  return stages.flatMap(({ operands }) => operands);
}

/** Whether an operand is one row that serves them all. */
export function isBroadcast(operand: Tensor): boolean {
  return operand.kind === 'fixed' && operand.rows === 1;
}
