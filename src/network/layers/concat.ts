import { z } from 'zod';
import { sum } from '../../base/lists.ts';
import { defineLayer } from '../definition.ts';
import { join, partOf } from '../patterns.ts';

export const concat = defineLayer({
  title: 'Concatenation',
  group: 'structure',
  help: 'y = [x₁ x₂ …]: the inputs side by side.',
  options: z.strictObject({
    inputs: z.int().min(2).max(64).default(2).meta({ title: 'Inputs', description: 'How many are joined.' }),
  }),
  ports: ({ inputs }) => Array.from({ length: inputs }, (_, i) => `input ${i + 1}`),
  width: ({ inputWidths }) => sum(inputWidths),
  moments({ inputs }) {
    if (!inputs.every((input) => input !== undefined)) return undefined;
    return {
      mean: Float64Array.from(inputs.flatMap((input) => [...input.mean])),
      variance: Float64Array.from(inputs.flatMap((input) => [...input.variance])),
    };
  },
  lower: ({ ops, inputs, inputWidths }) => ({
    output: join(ops, inputs),
    backward: (gradient) => inputs.map((x, i) => [x, () => partOf(ops, gradient, inputWidths, i)]),
  }),
});
