import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import { pointwise } from '../../backends/pointwise.ts';
import { range } from '../../base/lists.ts';
import { defineLayer } from '../definition.ts';

export const margin = defineLayer({
  title: 'Margin',
  group: 'structure',
  help: 'y = x − x₀: each score less that of the first class, which is then _unknown_. Its maximum over time tells whether a word was said.',
  options: z.strictObject({}),
  ports: () => ['scores'],
  width: ({ inputWidths: [width] }) => width,
  lower({ ops, inputs: [x] }) {
    const less = (whole: Tensor, source: Tensor, columns: number[]): Tensor =>
      ops.map(ops.select(source, columns), pointwise.scale(-1), pointwise.add(whole));
    const onlyFirst = range(x.cols).map((column) => (column === 0 ? 0 : -1));
    return {
      output: less(x, x, Array<number>(x.cols).fill(0)),
      backward: (gradient) => [[x, () => less(gradient, ops.rowSum(gradient), onlyFirst)]],
    };
  },
});
