import { z } from 'zod';
import { pointwise } from '../../backends/pointwise.ts';
import type { Taps } from '../../backends/time-ops.ts';
import { range } from '../../base/lists.ts';
import { defineLayer, type Gradient, type ParameterSpec, type Span } from '../definition.ts';
import { LINEAR_OPTIONS, linearParameters, linearWidth, lowerLinear, weightsAndBias } from '../linear.ts';

const MAX_TAPS = 128;
const MAX_OFFSET = 1000;

const withoutOffsets = { when: { offsets: [[]] } };

const KERNEL_OPTIONS = {
  kernel: z
    .int()
    .min(1)
    .max(MAX_TAPS)
    .default(3)
    .meta({
      title: 'Kernel',
      description: 'How many rows of the input make one of the output.',
      ...withoutOffsets,
    }),
  dilation: z
    .int()
    .min(1)
    .max(MAX_OFFSET)
    .default(1)
    .meta({ title: 'Dilation', description: 'The distance between those rows.', ...withoutOffsets }),
  causal: z
    .boolean()
    .default(false)
    .meta({
      title: 'Causal',
      description: 'End the kernel at the present row, rather than centre it there.',
      ...withoutOffsets,
    }),
  offsets: z.array(z.int().min(-MAX_OFFSET).max(MAX_OFFSET)).max(MAX_TAPS).default([]).meta({
    title: 'Offsets',
    description: 'Any rows, such as -7, 2, in place of the kernel.',
  }),
};
type Kernel = z.infer<z.ZodObject<typeof KERNEL_OPTIONS>>;

export const TAP_OPTIONS = {
  ...KERNEL_OPTIONS,
  stride: z
    .int()
    .min(1)
    .max(64)
    .default(1)
    .meta({ title: 'Stride', description: 'Keep one row in this many, which lowers the frame rate.' }),
  edges: z.enum(['zeros', 'repeat']).default('zeros').meta({
    title: 'Edges',
    description:
      'What lies beyond the ends of an utterance: zeros, as in PyTorch, or its end rows, as in Kaldi.',
  }),
};
type TapOptions = z.infer<z.ZodObject<typeof TAP_OPTIONS>>;

/** A centred kernel of even size reaches further to the right, as PyTorch's "same" padding does. */
export function offsetsOf({ kernel, dilation, causal, offsets }: Kernel): number[] {
  if (offsets.length > 0) return offsets;
  const before = causal ? (kernel - 1) * dilation : ((kernel - 1) * dilation) >> 1;
  return range(kernel).map((i) => i * dilation - before);
}

export function tapsOf(options: TapOptions): Taps {
  return { offsets: offsetsOf(options), stride: options.stride, edges: options.edges };
}

export function spanOf(options: Kernel & { stride?: number }, stride: number): Span {
  const offsets = offsetsOf(options);
  return {
    stride: stride * (options.stride ?? 1),
    left: stride * Math.max(0, -Math.min(...offsets)),
    right: stride * Math.max(0, ...offsets),
  };
}

export const splice = defineLayer<TapOptions>({
  title: 'Splice',
  group: 'time',
  help: 'Neighbouring rows side by side, the earliest offset first.',
  options: z.strictObject(TAP_OPTIONS),
  ports: () => ['input'],
  width: ({ options, inputWidths: [width] }) => width * offsetsOf(options).length,
  span: spanOf,
  lower: ({ ops, options, inputs: [x] }) => ({
    output: ops.unfold(x, tapsOf(options)),
    backward: (gradient) => [[x, () => ops.fold(gradient, tapsOf(options))]],
  }),
});

const convolutionSchema = z.strictObject({ ...LINEAR_OPTIONS, ...TAP_OPTIONS });

export const convolution = defineLayer<z.infer<typeof convolutionSchema>>({
  title: 'Convolution',
  group: 'time',
  help: 'y(t) = Σ x(t + offsetⱼ) Wⱼ + b: a TDNN layer. W has the rows of one offset after those of another.',
  options: convolutionSchema,
  ports: () => ['input'],
  width: linearWidth,
  span: spanOf,
  parameters: (context) => linearParameters({ ...context, inputWidths: [splice.width(context)] }),
  lower(context) {
    const {
      ops,
      options,
      inputs: [x],
    } = context;
    const unfolded = ops.unfold(x, tapsOf(options));
    const { output, backward } = lowerLinear({ ...context, inputs: [unfolded] });
    return {
      output,
      backward(gradient) {
        const [[, atUnfolded], ...atParameters] = backward(gradient);
        return [[x, () => ops.fold(atUnfolded(), tapsOf(options))], ...atParameters];
      },
    };
  },
});

const { width: _, ...WITHOUT_WIDTH } = LINEAR_OPTIONS;
const depthwiseSchema = z.strictObject({ ...KERNEL_OPTIONS, ...WITHOUT_WIDTH });

export const depthwise = defineLayer<z.infer<typeof depthwiseSchema>>({
  title: 'Depthwise convolution',
  group: 'time',
  help: 'y(t) = Σ x(t + offsetⱼ) ⊙ wⱼ + b: a filter for each column.',
  options: depthwiseSchema,
  ports: () => ['input'],
  width: ({ inputWidths: [width] }) => width,
  span: spanOf,
  parameters: ({ options, inputWidths: [width] }): ParameterSpec[] =>
    weightsAndBias(options, offsetsOf(options).length, width),
  lower({ ops, options, inputs: [x], parameters: [w, b] }) {
    const offsets = offsetsOf(options);
    const filtered = ops.depthwise(x, w, offsets);
    return {
      output: b ? ops.map(filtered, pointwise.add(b)) : filtered,
      backward(gradient) {
        const gradients: Gradient[] = [
          [
            x,
            () =>
              ops.depthwise(
                gradient,
                w,
                offsets.map((offset) => -offset),
              ),
          ],
          [w, () => ops.depthwiseGradient(x, gradient, offsets)],
        ];
        return b ? [...gradients, [b, () => ops.columnSum(gradient)]] : gradients;
      },
    };
  },
});
