import { z } from 'zod';
import { defineLayer, LayerFault } from '../definition.ts';
import { LINEAR_OPTIONS, linearParameters, linearWidth, lowerLinear } from '../linear.ts';

export const sharedAffine = defineLayer({
  title: 'Shared affine',
  group: 'trained',
  help: "yₖ = xₖW + b for each of K equal blocks: TNet's SharedLinearity. W moves by the mean of the K gradients.",
  options: z.strictObject({
    blocks: z.int().min(1).max(1000).default(1).meta({
      title: 'Blocks',
      description: 'K: the input and the output are each cut into this many parts.',
    }),
    ...LINEAR_OPTIONS,
  }),
  ports: () => ['input'],
  width(context) {
    const { blocks = 1 } = context.options;
    const [input, width] = [context.inputWidths[0], linearWidth(context)];
    if (input % blocks === 0 && width % blocks === 0) return width;
    throw new LayerFault(
      `${blocks} blocks must divide both the width at port 1 (${input}) and its own (${width}). Change one of them.`,
    );
  },
  parameters: linearParameters,
  lower: lowerLinear,
});
