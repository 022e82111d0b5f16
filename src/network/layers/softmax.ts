import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import { pointwise } from '../../backends/pointwise.ts';
import { sum } from '../../base/lists.ts';
import { defineLayer, LayerFault } from '../definition.ts';
import { join, partOf } from '../patterns.ts';

export const softmax = defineLayer({
  title: 'Softmax',
  group: 'activation',
  help: 'y = exp(x) / Σ exp(x), over the whole frame or within each block. To train on it, use Softmax CE instead.',
  options: z.strictObject({
    blocks: z.array(z.int().min(1)).max(256).default([]).meta({
      title: 'Blocks',
      description: "The blocks' widths. With none, the frame is one block.",
    }),
  }),
  ports: () => ['input'],
  width({ options: { blocks }, inputWidths: [width] }) {
    if (blocks.length === 0 || sum(blocks) === width) return width;
    throw new LayerFault(
      `its blocks add up to ${sum(blocks)}, but port 1 is ${width} wide. Change the blocks.`,
    );
  },
  lower({ ops, options, inputs: [x] }) {
    const blocks = options.blocks.length > 0 ? options.blocks : [x.cols];
    const parts = blocks.map((_, i) => ops.softmax(partOf(ops, x, blocks, i)));
    // y ⊙ (e − Σ e ⊙ y)
    const passDown = (gradient: Tensor, y: Tensor): Tensor => {
      const total = ops.rowSum(ops.map(gradient, pointwise.multiply(y)));
      const spread = ops.select(total, Array<number>(y.cols).fill(0));
      return ops.map(gradient, pointwise.add(spread, -1), pointwise.multiply(y));
    };
    return {
      output: join(ops, parts),
      backward: (gradient) => [
        [
          x,
          () =>
            join(
              ops,
              parts.map((y, i) => passDown(partOf(ops, gradient, blocks, i), y)),
            ),
        ],
      ],
    };
  },
});
