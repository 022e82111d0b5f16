import { z } from 'zod';
import { defineLayer, MAX_WIDTH, type ActivationHints, type ShapeContext } from '../definition.ts';

const schema = z.strictObject({
  width: z
    .union([z.int().min(1).max(MAX_WIDTH), z.literal('classes')])
    .default(256)
    .meta({ title: 'Width', description: 'The number of outputs, or "classes" to follow the labels.' }),
});

const LINEAR: ActivationHints = { gain: 1, biasRange: [0, 0] };

function width({ options, data }: ShapeContext<z.infer<typeof schema>>): number {
  return options.width === 'classes' ? data.classes : options.width;
}

export const affine = defineLayer({
  title: 'Affine',
  group: 'trained',
  help: 'y = xW + b',
  options: schema,
  ports: () => ['input'],
  width,
  parameters: (context) => [
    {
      key: 'ltp',
      role: 'weights',
      rows: context.inputWidths[0],
      cols: width(context),
      initialise(values, { random, activation = LINEAR }) {
        const bound = activation.gain * Math.sqrt(3 / context.inputWidths[0]);
        random.fillUniform(values, -bound, bound);
      },
    },
    {
      key: 'bp',
      role: 'bias',
      rows: 1,
      cols: width(context),
      initialise: (values, { random, activation = LINEAR }) =>
        random.fillUniform(values, ...activation.biasRange),
    },
  ],
  lower: ({ ops, inputs: [x], parameters: [w, b] }) => ({
    output: ops.map(ops.gemm('NN', x, w), { kind: 'add', operand: b }),
    backward: (error) => [
      // The error goes down before the gradient is taken, so that the update can ride on the gradient's gemm.
      [x, () => ops.gemm('NT', error, w)],
      [w, () => ops.gemm('TN', x, error)],
      [b, () => ops.columnSum(error)],
    ],
  }),
});
