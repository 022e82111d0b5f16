// What the affine layers have in common: one matrix, applied to each of `blocks` equal parts of a frame.
import { z } from 'zod';
import { pointwise } from '../backends/pointwise.ts';
import {
  MAX_WIDTH,
  type ActivationHints,
  type Gradient,
  type LowerContext,
  type Lowered,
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

export function linearParameters(context: ShapeContext<Options>): ParameterSpec[] {
  const { blocks, bias, frozen, rateFactor, biasRateFactor } = context.options;
  const rows = context.inputWidths[0] / (blocks ?? 1);
  const common = { cols: linearWidth(context) / (blocks ?? 1), blocks };
  const weights: ParameterSpec = {
    ...common,
    key: 'ltp',
    role: 'weights',
    rate: frozen ? 0 : rateFactor,
    rows,
    initialise(values, { random, activation = NO_ACTIVATION }) {
      const bound = activation.gain * Math.sqrt(3 / rows);
      random.fillUniform(values, -bound, bound);
    },
  };
  const biases: ParameterSpec = {
    ...common,
    key: 'bp',
    role: 'bias',
    rate: frozen ? 0 : biasRateFactor,
    rows: 1,
    initialise: (values, { random, activation = NO_ACTIVATION }) =>
      random.fillUniform(values, ...activation.biasRange),
  };
  return bias ? [weights, biases] : [weights];
}

/** Each block becomes a row, so that all go through one gemm. */
export function lowerLinear({
  ops,
  options,
  inputs: [input],
  parameters: [w, b],
}: LowerContext<Options>): Lowered {
  const { blocks = 1 } = options;
  const x = ops.reshape(input, blocks);
  const product = ops.gemm('NN', x, w);
  return {
    output: ops.reshape(b ? ops.map(product, pointwise.add(b)) : product, 1),
    backward(whole) {
      const gradient = ops.reshape(whole, blocks);
      const gradients: Gradient[] = [
        // The gradient goes down before the gradient is taken, so that the update can ride on the gradient's gemm.
        [input, () => ops.reshape(ops.gemm('NT', gradient, w), 1)],
        [w, () => ops.gemm('TN', x, gradient)],
      ];
      return b ? [...gradients, [b, () => ops.columnSum(gradient)]] : gradients;
    },
  };
}
