// What the affine layers have in common: one matrix, applied to each of `blocks` equal parts of a frame.
import { z } from 'zod';
import type { Tensor } from '../backends/ops.ts';
import { pointwise } from '../backends/pointwise.ts';
import type { OpBuilder } from './builder.ts';
import {
  MAX_WIDTH,
  type ActivationHints,
  type Gradient,
  type LowerContext,
  type Transform,
  type ParameterSpec,
  type ShapeContext,
} from './definition.ts';

const rateFactor = z.number().min(0).default(1);

export const TRAINING_OPTIONS = {
  frozen: z
    .boolean()
    .default(false)
    .meta({ title: 'Frozen', description: 'Keep the parameters as they are.' }),
  rateFactor: rateFactor.meta({
    title: 'Rate factor',
    description: 'Multiplies the learning rate of the weights.',
  }),
  biasRateFactor: rateFactor.meta({ title: 'Bias rate factor', description: 'The same for the bias.' }),
};

export type TrainingOptions = z.infer<z.ZodObject<typeof TRAINING_OPTIONS>>;

export const LINEAR_OPTIONS = {
  width: z
    .union([z.int().min(1).max(MAX_WIDTH), z.literal('classes'), z.literal('features')])
    .default(256)
    .meta({
      title: 'Width',
      description:
        'The number of outputs; "classes" follows the labels, and "features" one frame of the first stream.',
    }),
  bias: z.boolean().default(true).meta({ title: 'Bias', description: 'Add a trained bias.' }),
  ...TRAINING_OPTIONS,
};
type Options = z.infer<z.ZodObject<typeof LINEAR_OPTIONS>> & { blocks?: number };

const NO_ACTIVATION: ActivationHints = { gain: 1, biasRange: [0, 0] };

export function linearWidth({ options: { width }, data }: ShapeContext<Options>): number {
  if (width === 'classes') return data.classes;
  return width === 'features' ? data.streams[0].width : width;
}

export function rateOf(
  { frozen, rateFactor, biasRateFactor }: TrainingOptions,
  role: 'weights' | 'bias',
): number {
  if (frozen) return 0;
  return role === 'weights' ? rateFactor : biasRateFactor;
}

/** A parameter of one row, whose values all start alike. */
export function constantRow(
  key: string,
  role: ParameterSpec['role'],
  rate: number,
  cols: number,
  start: number,
): ParameterSpec {
  return { key, role, rate, rows: 1, cols, initialise: (values) => void values.fill(start) };
}

/** A matrix that starts at the scale which suits the next activation, and its bias unless that is turned off. */
export function weightsAndBias(
  options: TrainingOptions & { bias?: boolean },
  rows: number,
  cols: number,
): ParameterSpec[] {
  const weights: ParameterSpec = {
    key: 'ltp',
    role: 'weights',
    rate: rateOf(options, 'weights'),
    rows,
    cols,
    initialise(values, { random, activation = NO_ACTIVATION }) {
      const bound = activation.gain * Math.sqrt(3 / rows);
      random.fillUniform(values, -bound, bound);
    },
  };
  const biases: ParameterSpec = {
    key: 'bp',
    role: 'bias',
    rate: rateOf(options, 'bias'),
    rows: 1,
    cols,
    initialise: (values, { random, activation = NO_ACTIVATION }) =>
      random.fillUniform(values, ...activation.biasRange),
  };
  return options.bias === false ? [weights] : [weights, biases];
}

export function linearParameters(context: ShapeContext<Options>): ParameterSpec[] {
  const { blocks } = context.options;
  const [rows, cols] = [context.inputWidths[0], linearWidth(context)].map((width) => width / (blocks ?? 1));
  return weightsAndBias(context.options, rows, cols).map((spec) => ({ ...spec, blocks }));
}

export function applyAffine(ops: OpBuilder, x: Tensor, w: Tensor, b?: Tensor): Tensor {
  const product = ops.gemm(x, w);
  return b ? ops.map(product, pointwise.add(b)) : product;
}

/** The input's comes first, so that the weights are done with, and their update can ride on their gradient's gemm. */
export function affineGradients(
  ops: OpBuilder,
  x: Tensor,
  w: Tensor,
  b: Tensor | undefined,
  gradient: Tensor,
): Gradient[] {
  const gradients: Gradient[] = [
    [x, () => ops.inputGradient(gradient, w)],
    [w, () => ops.weightGradient(x, gradient)],
  ];
  return b ? [...gradients, [b, () => ops.columnSum(gradient)]] : gradients;
}

/** Each block becomes a row, so that all go through one gemm. */
export function lowerLinear({
  ops,
  options,
  inputs: [input],
  parameters: [w, b],
}: LowerContext<Options>): Transform {
  const { blocks = 1 } = options;
  const x = ops.reshape(input, blocks);
  return {
    output: ops.reshape(applyAffine(ops, x, w, b), 1),
    backward(gradient) {
      const [[, atBlocks], ...atParameters] = affineGradients(ops, x, w, b, ops.reshape(gradient, blocks));
      return [[input, () => ops.reshape(atBlocks(), 1)], ...atParameters];
    },
  };
}
