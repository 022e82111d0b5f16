import { z } from 'zod';
import { defineLayer } from '../definition.ts';

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const concat = defineLayer({
  title: 'Concatenation',
  group: 'transform',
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
  lower({ ops, inputs, inputWidths }) {
    const starts = inputs.map((_, i) => sum(inputWidths.slice(0, i)));
    const placed = inputs.map((x, i) => ops.columns(x, -starts[i], sum(inputWidths)));
    return {
      output: placed.reduce((joined, next) => ops.map(next, { kind: 'add', operand: joined })),
      backward: (error) => inputs.map((x, i) => [x, () => ops.columns(error, starts[i], x.cols)]),
    };
  },
});
