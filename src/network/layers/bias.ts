import { z } from 'zod';
import { pointwise } from '../../backends/pointwise.ts';
import { defineLayer } from '../definition.ts';

export const bias = defineLayer({
  title: 'Bias',
  group: 'transform',
  help: "y = x + b. Not trained: b is minus the input's mean over the training set.",
  options: z.strictObject({}),
  ports: () => ['input'],
  width: ({ inputWidths: [width] }) => width,
  parameters: ({ inputWidths: [width] }) => [
    {
      key: 'bias',
      role: 'constant',
      rate: 0,
      rows: 1,
      cols: width,
      initialise(values, { moments }) {
        if (moments) values.set(moments.mean.map((mean) => -mean));
      },
    },
  ],
  moments: ({ inputs: [x], parameters: [b] }) => x && { ...x, mean: x.mean.map((mean, i) => mean + b[i]) },
  lower: ({ ops, inputs: [x], parameters: [b] }) => ({
    output: ops.map(x, pointwise.add(b)),
    backward: (gradient) => [[x, () => gradient]],
  }),
});
