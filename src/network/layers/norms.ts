import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import { pointwise } from '../../backends/pointwise.ts';
import { defineLayer, type ParameterSpec } from '../definition.ts';
import { constantRow, rateOf, TRAINING_OPTIONS, type TrainingOptions } from '../linear.ts';

const epsilon = z
  .number()
  .min(1e-20)
  .max(1)
  .default(1e-5)
  .meta({ title: 'ε', description: 'Added to the variance.' });

/** Neither decays. */
function gainAndBias(options: TrainingOptions, cols: number): ParameterSpec[] {
  return [
    constantRow('gain', 'bias', rateOf(options, 'weights'), cols, 1),
    constantRow('bp', 'bias', rateOf(options, 'bias'), cols, 0),
  ];
}

export const layerNorm = defineLayer({
  title: 'Layer norm',
  group: 'normalisation',
  help: "y = (x − μ) / √(σ² + ε) ⊙ g + b, with the mean and variance of the row's own columns.",
  options: z.strictObject({ epsilon, ...TRAINING_OPTIONS }),
  ports: () => ['input'],
  width: ({ inputWidths: [width] }) => width,
  parameters: ({ options, inputWidths: [width] }) => gainAndBias(options, width),
  lower: ({ ops, options, inputs: [x], parameters: [gain, bias] }) => ({
    output: ops.map(ops.layerNorm(x, options.epsilon), pointwise.multiply(gain), pointwise.add(bias)),
    backward: (gradient) => [
      [x, () => ops.layerNormGradient(x, gradient, gain, options.epsilon)],
      // Normalising again costs no more than the product would alone, and nothing is stored for it.
      [gain, () => ops.columnSum(ops.map(ops.layerNorm(x, options.epsilon), pointwise.multiply(gradient)))],
      [bias, () => ops.columnSum(gradient)],
    ],
  }),
});

export const batchNorm = defineLayer({
  title: 'Batch norm',
  group: 'normalisation',
  help: "y = (x − μ) / √(σ² + ε) ⊙ g + b, with each column's mean and variance: the batch's in training, and otherwise running ones.",
  options: z.strictObject({
    epsilon,
    momentum: z.number().gt(0).max(1).default(0.1).meta({
      title: 'Momentum',
      description: "How far each step moves the running mean and variance to the batch's.",
    }),
    ...TRAINING_OPTIONS,
  }),
  ports: () => ['input'],
  width: ({ inputWidths: [width] }) => width,
  parameters: ({ options, inputWidths: [width] }) => [
    ...gainAndBias(options, width),
    constantRow('mean', 'state', 0, width, 0),
    constantRow('variance', 'state', 0, width, 1),
  ],
  lower({ ops, options, inputs: [x], parameters: [gain, bias, runningMean, runningVariance], training }) {
    const ownMoments = training && !options.frozen;
    const mean = ownMoments ? ops.columnMean(x) : runningMean;
    const centred = ops.map(x, pointwise.add(mean, -1));
    let variance = runningVariance;
    if (ownMoments) {
      const squares = ops.map(centred, pointwise.multiply(centred));
      variance = ops.columnMean(squares);
      // As in PyTorch, the variance that is kept is the unbiased one.
      ops.update(runningVariance, ops.columnMean(squares, 1), [pointwise.track(options.momentum)]);
      ops.update(runningMean, mean, [pointwise.track(options.momentum)]);
    }
    const deviation = ops.map(variance, pointwise.root(options.epsilon));
    const factor = ops.map(gain, pointwise.divide(deviation));
    return {
      output: ops.map(centred, pointwise.multiply(factor), pointwise.add(bias)),
      backward(gradient) {
        const scaled = (): Tensor => ops.map(gradient, pointwise.multiply(factor));
        if (options.frozen) return [[x, scaled]];
        const products = ops.map(gradient, pointwise.multiply(centred));
        const passDown = (): Tensor => {
          const along = ops.map(
            ops.columnMean(products),
            pointwise.divide(deviation),
            pointwise.divide(deviation),
            pointwise.scale(-1),
          );
          const level = ops.columnMean(gradient);
          return ops.map(
            centred,
            pointwise.multiply(along),
            pointwise.add(gradient),
            pointwise.add(level, -1),
            pointwise.multiply(factor),
          );
        };
        return [
          [x, ownMoments ? passDown : scaled],
          [gain, () => ops.map(ops.columnSum(products), pointwise.divide(deviation))],
          [bias, () => ops.columnSum(gradient)],
        ];
      },
    };
  },
});
