import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import { pointwise } from '../../backends/pointwise.ts';
import { ENDLESS } from '../../backends/time-ops.ts';
import { rotaryAngles } from '../../base/rotary.ts';
import { defineLayer, LayerFault, type Gradient } from '../definition.ts';
import { affineGradients, applyAffine, TRAINING_OPTIONS, weightsAndBias } from '../linear.ts';

/** A GPU keeps four vectors of this size in an invocation's registers. */
export const MAX_HEAD_SIZE = 128;

const side = z.union([z.int().min(0).max(100_000), z.literal('all')]).default('all');

export const attention = defineLayer({
  title: 'Self-attention',
  group: 'time',
  help: 'y = softmax(QKᵀ / √d) V for each head, then an affine layer. Q, K and V are affine in x.',
  options: z.strictObject({
    heads: z
      .int()
      .min(1)
      .max(64)
      .default(4)
      .meta({ title: 'Heads', description: 'The width is cut into this many parts of size d.' }),
    positions: z.enum(['rotary', 'relative', 'none']).default('rotary').meta({
      title: 'Positions',
      description:
        "Rotary turns queries and keys by their time. Relative adds a trained vector for each distance to the key, as Shaw's does.",
    }),
    maxDistance: z
      .int()
      .min(1)
      .max(512)
      .default(16)
      .meta({
        title: 'Greatest distance',
        description: 'Keys that are further away share the vector of this distance.',
        when: { positions: ['relative'] },
      }),
    left: side.meta({ title: 'Rows before', description: 'How many earlier rows a row sees, or "all".' }),
    right: side.meta({ title: 'Rows after', description: 'How many later rows it sees: 0 is causal.' }),
    ...TRAINING_OPTIONS,
  }),
  ports: () => ['input'],
  width({ options: { heads }, inputWidths: [width] }) {
    if (width % (4 * heads) === 0 && width / heads <= MAX_HEAD_SIZE) return width;
    throw new LayerFault(
      `port 1 is ${width} wide, and each of ${heads} heads must get a multiple of 4 columns, up to ${MAX_HEAD_SIZE}. Change one of them.`,
    );
  },
  span({ left, right }, stride) {
    const frames = (rows: number | 'all'): number => (rows === 'all' ? Infinity : rows * stride);
    return { stride, left: frames(left), right: frames(right) };
  },
  parameters({ options, inputWidths: [width] }) {
    const [distances] = weightsAndBias(options, width / options.heads, 2 * options.maxDistance + 1);
    return [
      ...weightsAndBias(options, width, 3 * width),
      ...weightsAndBias(options, width, width).map((spec) => ({ ...spec, key: `out_${spec.key}` })),
      ...(options.positions === 'relative' ? [{ ...distances, key: 'distances' }] : []),
    ];
  },
  lower({ ops, options, inputs: [x], parameters: [w, b, outW, outB, distances] }) {
    const { heads } = options;
    const [left, right] = [options.left, options.right].map((rows) => (rows === 'all' ? ENDLESS : rows));
    const headSize = x.cols / heads;
    const angles = options.positions === 'rotary' ? rotaryAngles(x.rows, headSize) : undefined;

    const projected = applyAffine(ops, x, w, b);
    const source = angles ? ops.rotate(projected, headSize, angles) : projected;
    const queries = distances && ops.reshape(ops.columns(source, 0, x.cols), heads);
    const attended = ops.attention({
      source,
      bias: distances && ops.gemm(queries, distances),
      heads,
      left,
      right,
    });
    return {
      output: applyAffine(ops, attended.out, outW, outB),
      backward(gradient) {
        const [[, atAttended], ...atOutput] = affineGradients(ops, attended.out, outW, outB, gradient);
        const { out: atSource, biasGradient } = ops.attentionGradient(attended, atAttended());
        let atProjected: Tensor = angles ? ops.rotate(atSource, headSize, angles, true) : atSource;
        const atDistances: Gradient[] = [];
        if (biasGradient) {
          const [[, atQueries], own] = affineGradients(ops, queries, distances, undefined, biasGradient);
          const widened = ops.columns(ops.reshape(atQueries(), 1), 0, source.cols);
          atProjected = ops.map(widened, pointwise.add(atSource));
          atDistances.push(own);
        }
        return [...atOutput, ...atDistances, ...affineGradients(ops, x, w, b, atProjected)];
      },
    };
  },
});
