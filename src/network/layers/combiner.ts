import { z } from 'zod';
import { stage } from '../../backends/stages.ts';
import { scaled } from '../blocks.ts';
import { commonWidth, defineLayer } from '../definition.ts';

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
        (total, x, i) => ops.map(total, stage.add(x, lambda[i + 1])),
        scaled(ops, inputs[0], lambda[0]),
      ),
    backward: (error) => inputs.map((x, i) => [x, () => scaled(ops, error, lambda[i])]),
  }),
});
