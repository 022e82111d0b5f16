import { z } from 'zod';
import { pointwise } from '../../backends/pointwise.ts';
import { commonWidth, defineLayer } from '../definition.ts';
import { scaled } from '../patterns.ts';

export const combiner = defineLayer({
  title: 'Combiner',
  group: 'structure',
  help: 'y = Σ λᵢxᵢ',
  options: z.strictObject({
    lambda: z.array(z.number()).min(1).max(64).default([1, 1]).meta({
      title: 'Weights',
      description: 'λ: one for each input.',
    }),
  }),
  ports: ({ lambda }) => lambda.map((_, i) => `input ${i + 1}`),
  width: ({ inputWidths }) => commonWidth(inputWidths),
  moments: ({ options: { lambda }, inputs: [x] }) => (lambda.length === 1 && lambda[0] === 1 ? x : undefined),
  lower: ({ ops, options: { lambda }, inputs }) => ({
    output: inputs
      .slice(1)
      .reduce(
        (total, x, i) => ops.map(total, pointwise.add(x, lambda[i + 1])),
        scaled(ops, inputs[0], lambda[0]),
      ),
    backward: (gradient) => inputs.map((x, i) => [x, () => scaled(ops, gradient, lambda[i])]),
  }),
});
