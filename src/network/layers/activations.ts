import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import { pointwise, type Pointwise } from '../../backends/pointwise.ts';
import { defineLayer, LayerFault, type ActivationHints, type LayerDefinition } from '../definition.ts';

interface Activation {
  readonly title: string;
  readonly help: string;
  readonly hints?: ActivationHints;
  apply(): Pointwise;
  /** Multiplies a gradient by the derivative, given the function's output and input. */
  derivative(y: Tensor, x: Tensor): Pointwise;
}

/** A layer that is one function of each value. */
function defineActivation({ title, help, hints, apply, derivative }: Activation): LayerDefinition {
  return {
    title,
    group: 'activation',
    help,
    options: z.strictObject({}),
    activation: hints,
    ports: () => ['input'],
    width: ({ inputWidths: [width] }) => width,
    lower({ ops, inputs: [x] }) {
      const y = ops.map(x, apply());
      return { output: y, backward: (gradient) => [[x, () => ops.map(gradient, derivative(y, x))]] };
    },
  };
}

export const sigmoid = defineActivation({
  title: 'Sigmoid',
  help: 'y = 1 / (1 + exp(−x))',
  // Negative biases keep most units near 0, which spares the next layer a large common input.
  hints: { gain: 2, biasRange: [-4, 0], isFlat: (y) => Math.abs(y - 0.5) > 0.49 },
  apply: pointwise.sigmoid,
  derivative: pointwise.sigmoidDerivative,
});

export const tanh = defineActivation({
  title: 'Tanh',
  help: 'y = tanh x',
  hints: { gain: 1, biasRange: [0, 0], isFlat: (y) => Math.abs(y) > 0.98 },
  apply: pointwise.tanh,
  derivative: pointwise.tanhDerivative,
});

export const relu = defineActivation({
  title: 'ReLU',
  help: 'y = max(x, 0)',
  hints: { gain: Math.SQRT2, biasRange: [0, 0], isFlat: (y) => y === 0 },
  apply: pointwise.relu,
  derivative: pointwise.reluDerivative,
});

export const log = defineActivation({
  title: 'Log',
  help: 'y = ln x, and no less than −87.3.',
  apply: pointwise.log,
  derivative: (_, x) => pointwise.logDerivative(x),
});

const RELU_LIKE: ActivationHints = { gain: Math.SQRT2, biasRange: [0, 0] };

export const gelu = defineActivation({
  title: 'GELU',
  help: 'y = x · Φ(x), where Φ is the normal distribution function.',
  hints: RELU_LIKE,
  apply: pointwise.gelu,
  derivative: (_, x) => pointwise.geluDerivative(x),
});

export const swish = defineActivation({
  title: 'Swish',
  help: 'y = x · sigmoid(x), also called SiLU.',
  hints: RELU_LIKE,
  apply: pointwise.swish,
  derivative: (_, x) => pointwise.swishDerivative(x),
});

export const glu = defineLayer({
  title: 'GLU',
  group: 'activation',
  help: 'y = a ⊙ sigmoid(b), where x = [a b].',
  options: z.strictObject({}),
  ports: () => ['input'],
  width({ inputWidths: [width] }) {
    if (width % 2 === 0) return width / 2;
    throw new LayerFault(`port 1 is ${width} wide, which cannot be cut in half. Make it even.`);
  },
  lower({ ops, inputs: [x] }) {
    const half = x.cols / 2;
    const gate = ops.map(ops.columns(x, half, half), pointwise.sigmoid());
    const passDown = (gradient: Tensor): Tensor => {
      const atGate = ops.map(
        ops.columns(x, 0, half),
        pointwise.multiply(gradient),
        pointwise.sigmoidDerivative(gate),
      );
      return ops.concat(ops.map(gradient, pointwise.multiply(gate)), atGate);
    };
    return {
      output: ops.map(ops.columns(x, 0, half), pointwise.multiply(gate)),
      backward: (gradient) => [[x, () => passDown(gradient)]],
    };
  },
});

export const power = defineLayer({
  title: 'Power',
  group: 'activation',
  help: 'y = |x|ᵖ',
  options: z.strictObject({
    p: z.number().gt(0).max(16).default(2).meta({ title: 'p', description: 'The exponent.' }),
  }),
  ports: () => ['input'],
  width: ({ inputWidths: [width] }) => width,
  lower: ({ ops, options: { p }, inputs: [x] }) => ({
    output: ops.map(x, pointwise.power(p)),
    backward: (gradient) => [
      [
        x,
        () => ops.map(x, pointwise.power(p - 1, 'signed'), pointwise.scale(p), pointwise.multiply(gradient)),
      ],
    ],
  }),
});
