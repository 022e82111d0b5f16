import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import { pointwise } from '../../backends/pointwise.ts';
import { range } from '../../base/lists.ts';
import { defineLayer, type Gradient, type ShapeContext } from '../definition.ts';
import { lowerLinear, TRAINING_OPTIONS, weightsAndBias } from '../linear.ts';
import { splitByMaximum } from '../patterns.ts';
import { offsetsOf, spanOf, TAP_OPTIONS, tapsOf } from './convolution.ts';
import { selectionGradient } from './select.ts';

const schema = z.strictObject({
  channels: z
    .int()
    .min(1)
    .max(1024)
    .default(24)
    .meta({ title: 'Channels', description: 'How many filters there are.' }),
  bands: z
    .int()
    .min(1)
    .max(128)
    .default(8)
    .meta({ title: 'Bands', description: 'The neighbouring columns that a filter covers.' }),
  hop: z
    .int()
    .min(1)
    .max(128)
    .default(2)
    .meta({ title: 'Hop', description: 'The columns from one place of a filter to the next.' }),
  ...TAP_OPTIONS,
  ...TRAINING_OPTIONS,
});
type Options = z.infer<typeof schema>;

export const convolution2d = defineLayer<Options>({
  title: '2-D convolution',
  group: 'time',
  help: 'Filters slide along time and across the bands of a spectrum, and of each two neighbouring places the greater result is kept. A higher voice then looks much like a lower.',
  options: schema,
  ports: () => ['input'],
  width: (context) => pairsOf(context) * context.options.channels,
  span: spanOf,
  parameters: ({ options }) =>
    weightsAndBias(options, offsetsOf(options).length * options.bands, options.channels),
  lower(context) {
    const {
      ops,
      options,
      inputs: [x],
    } = context;
    const unfolded = ops.unfold(x, tapsOf(options));
    const linear = { ...options, width: options.channels, bias: true, blocks: pairsOf(context) };
    const sides = patchesOf(context).map((columns) => ({
      columns,
      ...lowerLinear({ ...context, options: linear, inputs: [ops.select(unfolded, columns)] }),
    }));
    const output = ops.map(sides[0].output, pointwise.max(sides[1].output));
    return {
      output,
      backward: (gradient) =>
        splitByMaximum(ops, gradient, output, sides[0].output).flatMap((share, side): Gradient[] => {
          const { columns, backward } = sides[side];
          const [[, atPatches], ...atParameters] = backward(share);
          const atInput = (): Tensor =>
            ops.fold(selectionGradient(ops, atPatches(), columns, unfolded.cols), tapsOf(options));
          return [[x, atInput], ...atParameters];
        }),
    };
  },
});

/** Enough pairs of places to reach the last column. */
function pairsOf({ options: { bands, hop }, inputWidths: [width] }: ShapeContext<Options>): number {
  return Math.ceil((Math.max(0, width - bands) / hop + 1) / 2);
}

/** For the first place of each pair, and for the second: the columns of the spliced rows that it covers, or −1 beyond them. */
export function patchesOf(context: ShapeContext<Options>): number[][] {
  const {
    options,
    inputWidths: [width],
  } = context;
  const patchAt = (first: number): number[] =>
    offsetsOf(options).flatMap((_, tap) =>
      range(options.bands, first).map((band) => (band < width ? tap * width + band : -1)),
    );
  return [0, 1].map((side) =>
    range(pairsOf(context)).flatMap((pair) => patchAt((2 * pair + side) * options.hop)),
  );
}
