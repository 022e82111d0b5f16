// The element-wise steps that a value x can take on its way to an op's output.
import type { Tensor } from './ops.ts';

/** An operand has the output's shape, or is one `fixed` row that serves every row. */
export interface Pointwise<Kind extends string = PointwiseKind> {
  readonly kind: Kind;
  readonly operands: readonly Tensor[];
  readonly constants: readonly [number, number];
}

export type PointwiseKind = keyof typeof pointwise;

/** WebGPU promises a kernel 8 storage buffers, and an op needs up to 4 for itself. */
export const MAX_EPILOGUE_OPERANDS = 4;
export const MAX_EPILOGUE = 8;

function make<Kind extends string>(
  kind: Kind,
  operands: Tensor[] = [],
  first = 0,
  second = 0,
): Pointwise<Kind> {
  return { kind, operands, constants: [first, second] };
}

export const pointwise = {
  /** x + factor · operand */
  add: (operand: Tensor, factor = 1): Pointwise<'add'> => make('add', [operand], factor),
  multiply: (operand: Tensor): Pointwise<'multiply'> => make('multiply', [operand]),
  divide: (operand: Tensor): Pointwise<'divide'> => make('divide', [operand]),
  /** 1 where x equals the operand, and otherwise 0. */
  equals: (operand: Tensor): Pointwise<'equals'> => make('equals', [operand]),
  max: (operand: Tensor): Pointwise<'max'> => make('max', [operand]),
  /** |x| to this power, if `signed` with the sign of x. It is 0 at 0, whatever the power. */
  power: (exponent: number, signed?: 'signed'): Pointwise<'power'> =>
    make('power', [], exponent, signed ? 1 : 0),
  /** √(x + epsilon) */
  root: (epsilon: number): Pointwise<'root'> => make('root', [], epsilon),
  scale: (factor: number): Pointwise<'scale'> => make('scale', [], factor),

  // Each function, and x times its derivative at the point where its output was y.
  sigmoid: (): Pointwise<'sigmoid'> => make('sigmoid'),
  sigmoidDerivative: (y: Tensor): Pointwise<'sigmoidDerivative'> => make('sigmoidDerivative', [y]),
  tanh: (): Pointwise<'tanh'> => make('tanh'),
  tanhDerivative: (y: Tensor): Pointwise<'tanhDerivative'> => make('tanhDerivative', [y]),
  relu: (): Pointwise<'relu'> => make('relu'),
  reluDerivative: (y: Tensor): Pointwise<'reluDerivative'> => make('reluDerivative', [y]),

  // The derivatives of these take the function's input.
  /** x · Φ(x), with Φ good to 1e-7. */
  gelu: (): Pointwise<'gelu'> => make('gelu'),
  geluDerivative: (input: Tensor): Pointwise<'geluDerivative'> => make('geluDerivative', [input]),
  /** x · sigmoid(x) */
  swish: (): Pointwise<'swish'> => make('swish'),
  swishDerivative: (input: Tensor): Pointwise<'swishDerivative'> => make('swishDerivative', [input]),
  /** ln x, and no less than `LOG_FLOOR`. */
  log: (): Pointwise<'log'> => make('log'),
  /** Below the floor the derivative is 0. */
  logDerivative: (input: Tensor): Pointwise<'logDerivative'> => make('logDerivative', [input]),

  /**
   * 0 with probability `rate`, and otherwise x / (1 − rate). The value at index i, counted row by row, is dropped
   * if the top 24 bits of mix(mix(StepParams.random + salt) + i · GOLDEN) are under rate · 2²⁴. So a second pointwise function with
   * the same salt, a whole number under 2²⁴, has the same mask.
   */
  dropout: (rate: number, salt: number): Pointwise<'dropout'> => make('dropout', [], rate, salt),

  /** x · min(1, limit / √s), where s is the one value of `squaredNorm`. */
  clip: (squaredNorm: Tensor, limit: number): Pointwise<'clip'> => make('clip', [squaredNorm], limit),

  /** Moves what the op's output holds this share of the way to x: a running mean. It comes last. */
  track: (share: number): Pointwise<'track'> => make('track', [], share),

  // The updates. x is a gradient and the op's output the parameter P; the operands are rewritten. Each finds a
  // direction D, and gives (P·(1 − decay·decayBefore) − rate·step·D) · (1 − decay·decayAfter), from the step parameters.
  /** V ← momentum · V + x, and D = V. */
  sgd: (velocity: Tensor, rate: number, decay: number): Pointwise<'sgd'> =>
    make('sgd', [velocity], rate, decay),
  /** M and S are running means of x and x², by `momentum` and `beta2`, and D = M / (√S + epsilon). */
  adam: (mean: Tensor, square: Tensor, rate: number, decay: number): Pointwise<'adam'> =>
    make('adam', [mean, square], rate, decay),
};

export function isUpdate({ kind }: Pointwise): boolean {
  return kind === 'sgd' || kind === 'adam';
}

export function operandsOf(epilogue: readonly Pointwise[]): Tensor[] {
  return epilogue.flatMap(({ operands }) => operands);
}

/** Whether an operand is one row that serves them all. */
export function isBroadcast(operand: Tensor): boolean {
  return operand.kind === 'fixed' && operand.rows === 1;
}
