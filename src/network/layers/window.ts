import { z } from 'zod';
import { pointwise } from '../../backends/pointwise.ts';
import { defineLayer } from '../definition.ts';

/** A column that varies by less than this share of its mean is constant but for rounding, and is not scaled. */
const LEAST_VARIATION = 1e-6;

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
          const deviation = Math.sqrt(variance);
          if (deviation > LEAST_VARIATION * Math.abs(moments.mean[i])) values[i] = 1 / deviation;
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
