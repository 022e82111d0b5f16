import { z } from 'zod';
import { pointwise } from '../../backends/pointwise.ts';
import { isScalable } from '../../base/variance.ts';
import { defineLayer } from '../definition.ts';

export const windowLayer = defineLayer({
  title: 'Window',
  group: 'transform',
  help: "y = x ⊙ w. Not trained: w is one over the input's standard deviation over the training set.",
  options: z.strictObject({}),
  ports: () => ['input'],
  width: ({ inputWidths: [width] }) => width,
  parameters: ({ inputWidths: [width] }) => [
    {
      key: 'window',
      role: 'constant',
      rate: 0,
      rows: 1,
      cols: width,
      initialise(values, { moments }) {
        values.fill(1);
        moments?.variance.forEach((variance, i) => {
          if (isScalable(moments.mean[i], variance)) values[i] = 1 / Math.sqrt(variance);
        });
      },
    },
  ],
  moments: ({ inputs: [x], parameters: [w] }) =>
    x && {
      mean: x.mean.map((mean, i) => mean * w[i]),
      variance: x.variance.map((variance, i) => variance * w[i] ** 2),
    },
  lower: ({ ops, inputs: [x], parameters: [w] }) => ({
    output: ops.map(x, pointwise.multiply(w)),
    backward: (gradient) => [[x, () => ops.map(gradient, pointwise.multiply(w))]],
  }),
});
