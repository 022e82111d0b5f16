import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import { pointwise } from '../../backends/pointwise.ts';
import { defineLayer } from '../definition.ts';
import { constantRow, rateOf, TRAINING_OPTIONS } from '../linear.ts';
import { relu } from './activations.ts';

export const prelu = defineLayer({
  title: 'Parametric ReLU',
  group: 'activation',
  help: 'y = αx where x ≥ 0, and βx elsewhere, with α and β trained for each column.',
  options: z.strictObject({
    frozen: TRAINING_OPTIONS.frozen,
    rateFactor: TRAINING_OPTIONS.rateFactor.meta({
      title: 'α rate factor',
      description: 'Multiplies the rate of α.',
    }),
    biasRateFactor: TRAINING_OPTIONS.rateFactor.meta({
      title: 'β rate factor',
      description: 'The same for β.',
    }),
  }),
  activation: relu.activation,
  ports: () => ['input'],
  width: ({ inputWidths: [width] }) => width,
  parameters: ({ options, inputWidths: [cols] }) => [
    constantRow('alpha', 'bias', rateOf(options, 'weights'), cols, 1),
    constantRow('beta', 'bias', rateOf(options, 'bias'), cols, 0.25),
  ],
  lower({ ops, inputs: [x], parameters: [alpha, beta] }) {
    const above = ops.map(x, pointwise.relu());
    const below = ops.map(x, pointwise.add(above, -1));
    const weigh = (positive: Tensor, negative: Tensor): Tensor =>
      ops.map(
        positive,
        pointwise.multiply(alpha),
        pointwise.add(ops.map(negative, pointwise.multiply(beta))),
      );
    const passDown = (gradient: Tensor): Tensor => {
      const whereAbove = ops.map(gradient, pointwise.reluDerivative(above));
      return weigh(whereAbove, ops.map(gradient, pointwise.add(whereAbove, -1)));
    };
    return {
      output: weigh(above, below),
      backward: (gradient) => [
        [x, () => passDown(gradient)],
        [alpha, () => ops.columnSum(ops.map(gradient, pointwise.multiply(above)))],
        [beta, () => ops.columnSum(ops.map(gradient, pointwise.multiply(below)))],
      ],
    };
  },
});
