import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import type { OpBuilder } from '../builder.ts';
import { defineLayer, LayerFault, MAX_WIDTH } from '../definition.ts';
import { addUp } from '../patterns.ts';

export const select = defineLayer({
  title: 'Column selection',
  group: 'structure',
  help: 'Some columns of the input, in any order. A column may be taken more than once.',
  options: z.strictObject({
    columns: z.coerce.string().default('0').meta({
      title: 'Columns',
      description: 'Numbers from 0 and inclusive ranges, such as 0-12,26.',
    }),
  }),
  ports: () => ['input'],
  width({ options, inputWidths: [width] }) {
    const columns = parseColumns(options.columns);
    const beyond = columns.find((column) => column >= width);
    if (beyond === undefined) return columns.length;
    throw new LayerFault(`it takes column ${beyond}, but those at port 1 run from 0 to ${width - 1}.`);
  },
  moments({ options, inputs: [x] }) {
    const pick = (values: Float64Array): Float64Array =>
      Float64Array.from(parseColumns(options.columns), (i) => values[i]);
    return x && { mean: pick(x.mean), variance: pick(x.variance) };
  },
  lower({ ops, options, inputs: [x] }) {
    const columns = parseColumns(options.columns);
    return {
      output: ops.select(x, columns),
      backward: (gradient) => [[x, () => selectionGradient(ops, gradient, columns, x.cols)]],
    };
  },
});

/** At a tensor of this width, given the gradient at those of its columns. */
export function selectionGradient(
  ops: OpBuilder,
  gradient: Tensor,
  columns: readonly number[],
  width: number,
): Tensor {
  return addUp(
    ops,
    inverses(columns, width).map((back) => ops.select(gradient, back)),
  );
}

/** The columns that a layer's `columns` option names. */
export function parseColumns(text: string): number[] {
  const columns: number[] = [];
  for (const item of text
    .replace(/\s*-\s*/g, '-')
    .split(/[,;\s]+/)
    .filter(Boolean)) {
    const [, first, last = first] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(item) ?? [];
    if (!(Number(first) <= Number(last)))
      throw new LayerFault(`"${item}" is neither a column nor a range such as 0-12.`);
    if (columns.length + Number(last) - Number(first) >= MAX_WIDTH)
      throw new LayerFault(`it takes over ${MAX_WIDTH} columns.`);
    for (let column = Number(first); column <= Number(last); column++) columns.push(column);
  }
  if (columns.length === 0) throw new LayerFault('it takes no column. Name some, such as 0-12.');
  return columns;
}

/** For each input column, where its first copy went; then its second, and so on. −1 where there is none. */
function inverses(columns: readonly number[], width: number): number[][] {
  const copies = new Int32Array(width);
  const rounds: number[][] = [];
  columns.forEach((column, i) => {
    if (column >= 0) (rounds[copies[column]++] ??= Array<number>(width).fill(-1))[column] = i;
  });
  return rounds;
}
