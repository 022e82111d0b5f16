import { z } from 'zod';
import type { Pick } from '../../backends/ops.ts';
import { isScalable } from '../../base/variance.ts';
import { defineLayer, LayerFault, type ShapeContext } from '../definition.ts';

export const MAX_CONTEXT = 100;

const contextFrames = z.int().min(0).max(MAX_CONTEXT).default(5);

const schema = z.strictObject({
  stream: z.string().default('main').meta({ title: 'Stream', description: 'The feature stream to read.' }),
  left: contextFrames.meta({ title: 'Left context', description: 'Earlier frames joined to each frame.' }),
  right: contextFrames.meta({ title: 'Right context', description: 'Later frames joined to each frame.' }),
  order: z.enum(['by-coefficient', 'by-frame']).default('by-coefficient').meta({
    title: 'Splice order',
    description: 'NERV keeps the values of one coefficient together; Kaldi and TNet, those of one frame.',
  }),
  constantColumns: z.int().min(0).default(0).meta({
    title: 'Constant columns',
    description: 'The last columns, such as an i-vector, are not spliced but taken from the centre frame.',
  }),
});
type Options = z.infer<typeof schema>;

export const features = defineLayer({
  title: 'Features',
  group: 'input',
  help: 'A frame of features, spliced with its neighbours.',
  options: schema,
  ports: () => [],
  context: ({ left, right }) => ({ left, right }),
  width(context) {
    const { left, right, constantColumns } = context.options;
    return splicedColumns(context) * (left + 1 + right) + constantColumns;
  },
  moments(context) {
    const stream = context.streams.get(context.options.stream);
    const columns = splicePicks(context.options, streamWidth(context)).map((pick) => pick.column);
    const spread = (values: Float64Array): Float64Array => Float64Array.from(columns, (i) => values[i]);
    if (!stream) return undefined;
    // Once a Bias has taken the mean away, nothing shows that a variance was only its rounding.
    const variance = stream.variance.map((value, i) => (isScalable(stream.mean[i], value) ? value : 0));
    return { mean: spread(stream.mean), variance: spread(variance) };
  },
  lower: (context) => ({
    output: context.ops.features(
      context.options.stream,
      streamWidth(context),
      splicePicks(context.options, streamWidth(context)),
    ),
  }),
});

function streamWidth({ options, data }: ShapeContext<Options>): number {
  const stream = data.streams.find(({ name }) => name === options.stream);
  if (stream) return stream.width;
  const names = data.streams.map(({ name }) => `"${name}"`).join(', ');
  throw new LayerFault(`the data has no stream "${options.stream}". Choose one of ${names}.`);
}

function splicedColumns(context: ShapeContext<Options>): number {
  const width = streamWidth(context);
  const { constantColumns } = context.options;
  if (constantColumns <= width) return width - constantColumns;
  throw new LayerFault(`${constantColumns} constant columns are more than the stream's ${width}. Use fewer.`);
}

/** Where each column of the layer's output comes from, in a stream of this width. */
export function splicePicks({ left, right, order, constantColumns }: Options, width: number): Pick[] {
  const columns = width - constantColumns;
  const frames = left + 1 + right;
  const spliced = Array.from({ length: columns * frames }, (_, i) =>
    order === 'by-frame'
      ? { offset: Math.floor(i / columns) - left, column: i % columns }
      : { offset: (i % frames) - left, column: Math.floor(i / frames) },
  );
  const constant = Array.from({ length: constantColumns }, (_, i) => ({ offset: 0, column: columns + i }));
  return [...spliced, ...constant];
}
