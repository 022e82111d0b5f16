import { z } from 'zod';
import { pointwise } from '../../backends/pointwise.ts';
import { defineLayer } from '../definition.ts';

export const dropout = defineLayer({
  title: 'Dropout',
  group: 'activation',
  help: 'In training, y = 0 with probability p, and otherwise x / (1 − p). In use, y = x.',
  options: z.strictObject({
    rate: z
      .number()
      .min(0)
      .lt(1)
      .default(0.1)
      .meta({ title: 'Rate', description: 'p: the share that is dropped.' }),
  }),
  ports: () => ['input'],
  width: ({ inputWidths: [width] }) => width,
  moments: ({ inputs: [x] }) => x,
  lower({ ops, options: { rate }, inputs: [x], training, salt }) {
    if (!training || rate === 0) return { output: x };
    // The mask is drawn twice, which costs less than storing it.
    const mask = pointwise.dropout(rate, salt);
    return { output: ops.map(x, mask), backward: (gradient) => [[x, () => ops.map(gradient, mask)]] };
  },
});
