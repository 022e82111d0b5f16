// Layers that make one column of each group of neighbouring columns.
import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import { pointwise } from '../../backends/pointwise.ts';
import { sum } from '../../base/lists.ts';
import { defineLayer, LayerFault, MAX_WIDTH, type ShapeContext } from '../definition.ts';
import { reduceGroups, spreadGroups } from '../patterns.ts';

const groupSize = z.int().min(1).max(MAX_WIDTH);

const GROUP_OPTIONS = {
  size: groupSize.default(2).meta({ title: 'Group size', description: 'The columns that become one.' }),
  sizes: z.array(groupSize).max(MAX_WIDTH).default([]).meta({
    title: 'Group sizes',
    description: 'A size for each group, where they differ.',
  }),
};
export type GroupOptions = z.infer<z.ZodObject<typeof GROUP_OPTIONS>>;

export function sizesOf({
  options: { size, sizes },
  inputWidths: [width],
}: ShapeContext<GroupOptions>): number[] {
  if (sizes.length > 0) {
    if (sum(sizes) === width) return sizes;
    throw new LayerFault(
      `its groups add up to ${sum(sizes)}, but port 1 is ${width} wide. Change the sizes.`,
    );
  }
  if (width % size === 0) return Array<number>(width / size).fill(size);
  throw new LayerFault(`port 1 is ${width} wide, which groups of ${size} do not divide. Change one of them.`);
}

const GROUPED = {
  ports: () => ['input'],
  width: (context: ShapeContext<GroupOptions>) => sizesOf(context).length,
};

const pnormSchema = z.strictObject({
  ...GROUP_OPTIONS,
  p: z.number().min(1).max(16).default(2).meta({ title: 'p', description: 'The exponent.' }),
});

export const pnorm = defineLayer<z.infer<typeof pnormSchema>>({
  title: 'P-norm',
  group: 'activation',
  help: 'y = (Σ |x|ᵖ)^(1/p) over each group of columns. Its output is unbounded, so RMS norm usually follows.',
  options: pnormSchema,
  ...GROUPED,
  lower(context) {
    const {
      ops,
      options: { p },
      inputs: [x],
    } = context;
    const sizes = sizesOf(context);
    const sums = reduceGroups(ops, ops.map(x, pointwise.power(p)), sizes, 'sum');
    const y = ops.map(sums, pointwise.power(1 / p));
    // The derivative is sign(x) · |x / y|^(p − 1), and 0 where y is.
    const passDown = (gradient: Tensor): Tensor => {
      const shared = spreadGroups(ops, gradient, sizes);
      const inverse = spreadGroups(ops, ops.map(y, pointwise.power(-1)), sizes);
      return ops.map(
        inverse,
        pointwise.multiply(x),
        pointwise.power(p - 1, 'signed'),
        pointwise.multiply(shared),
      );
    };
    return { output: y, backward: (gradient) => [[x, () => passDown(gradient)]] };
  },
});

export const maxout = defineLayer<GroupOptions>({
  title: 'Maxout',
  group: 'activation',
  help: 'y = max x over each group of columns.',
  options: z.strictObject(GROUP_OPTIONS),
  ...GROUPED,
  lower(context) {
    const {
      ops,
      inputs: [x],
    } = context;
    const sizes = sizesOf(context);
    const y = reduceGroups(ops, x, sizes, 'max');
    // Columns that tie share the gradient.
    const passDown = (gradient: Tensor): Tensor => {
      const isTop = ops.map(spreadGroups(ops, y, sizes), pointwise.equals(x));
      const share = ops.map(gradient, pointwise.divide(reduceGroups(ops, isTop, sizes, 'sum')));
      return ops.map(spreadGroups(ops, share, sizes), pointwise.multiply(isTop));
    };
    return { output: y, backward: (gradient) => [[x, () => passDown(gradient)]] };
  },
});

export const sumGroup = defineLayer<GroupOptions>({
  title: 'Group sum',
  group: 'structure',
  help: 'y = Σ x over each group of columns. After a softmax, it makes each class a mixture.',
  options: z.strictObject(GROUP_OPTIONS),
  ...GROUPED,
  lower(context) {
    const {
      ops,
      inputs: [x],
    } = context;
    const sizes = sizesOf(context);
    return {
      output: reduceGroups(ops, x, sizes, 'sum'),
      backward: (gradient) => [[x, () => spreadGroups(ops, gradient, sizes)]],
    };
  },
});
