import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import { pointwise } from '../../backends/pointwise.ts';
import { defineLayer, LayerFault, MAX_WIDTH, type ParameterSpec } from '../definition.ts';
import { constantRow, rateOf, TRAINING_OPTIONS, type TrainingOptions } from '../linear.ts';
import { reduceGroups, scaled, spreadGroups } from '../patterns.ts';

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

export const rmsNorm = defineLayer({
  title: 'RMS norm',
  group: 'normalisation',
  help: "y = x / √(mean x² + ε), over the row's own columns, with no gain: nnet2's NormalizeComponent.",
  options: z.strictObject({
    epsilon: epsilon.meta({ title: 'ε', description: 'Added to the mean square.' }),
    blocks: z.int().min(1).max(MAX_WIDTH).default(1).meta({
      title: 'Blocks',
      description: 'The row is cut into this many parts, and each is normalised by itself.',
    }),
  }),
  ports: () => ['input'],
  width({ options: { blocks }, inputWidths: [width] }) {
    if (width % blocks === 0) return width;
    throw new LayerFault(
      `port 1 is ${width} wide, which ${blocks} blocks do not divide. Change one of them.`,
    );
  },
  lower({ ops, options, inputs: [x] }) {
    const sizes = Array<number>(options.blocks).fill(x.cols / options.blocks);
    const meanProduct = (a: Tensor, b: Tensor): Tensor =>
      scaled(ops, reduceGroups(ops, ops.map(a, pointwise.multiply(b)), sizes, 'sum'), 1 / sizes[0]);
    const root = spreadGroups(ops, ops.map(meanProduct(x, x), pointwise.root(options.epsilon)), sizes);
    const y = ops.map(x, pointwise.divide(root));
    // (e − y · mean(e ⊙ y)) / root
    const passDown = (gradient: Tensor): Tensor => {
      const along = spreadGroups(ops, meanProduct(gradient, y), sizes);
      return ops.map(
        along,
        pointwise.multiply(y),
        pointwise.scale(-1),
        pointwise.add(gradient),
        pointwise.divide(root),
      );
    };
    return { output: y, backward: (gradient) => [[x, () => passDown(gradient)]] };
  },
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
        const timesFactor = (): Tensor => ops.map(gradient, pointwise.multiply(factor));
        if (options.frozen) return [[x, timesFactor]];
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
          [x, ownMoments ? passDown : timesFactor],
          [gain, () => ops.map(ops.columnSum(products), pointwise.divide(deviation))],
          [bias, () => ops.columnSum(gradient)],
        ];
      },
    };
  },
});
