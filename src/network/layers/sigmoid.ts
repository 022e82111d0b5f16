import { z } from 'zod';
import { defineLayer } from '../definition.ts';

export const sigmoid = defineLayer({
  title: 'Sigmoid',
  group: 'activation',
  help: 'y = 1 / (1 + exp(−x))',
  options: z.strictObject({}),
  // Negative biases keep most units near 0, which spares the next layer a large common input.
  activation: { gain: 2, biasRange: [-4, 0] },
  ports: () => ['input'],
  width: ({ inputWidths: [width] }) => width,
  lower({ ops, inputs: [x] }) {
    const y = ops.map(x, { kind: 'sigmoid' });
    return {
      output: y,
      backward: (error) => [[x, () => ops.map(error, { kind: 'sigmoidSlope', operand: y })]],
    };
  },
});
