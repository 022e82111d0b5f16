// LSTM and GRU. The input's share of the gates is one gemm over all rows, and only the loop is left to the recurrence op.
import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import { pointwise } from '../../backends/pointwise.ts';
import { GATES, type Recurring } from '../../backends/time-ops.ts';
import {
  defineLayer,
  LayerFault,
  type Gradient,
  type LayerDefinition,
  type LowerContext,
  type ParameterSpec,
  type Transform,
} from '../definition.ts';
import { affineGradients, applyAffine, rateOf, TRAINING_OPTIONS } from '../linear.ts';
import { join, partOf } from '../patterns.ts';

const MAX_CELLS = 4096;
const NO_LIMIT = 3e38;

const COMMON_OPTIONS = {
  width: z
    .int()
    .min(4)
    .max(MAX_CELLS)
    .default(160)
    .meta({ title: 'Cells', description: 'In each direction: a multiple of 4.' }),
  direction: z.enum(['forward', 'backward', 'both']).default('forward').meta({
    title: 'Direction',
    description: 'With both, the forward output and the backward one go side by side.',
  }),
  ...TRAINING_OPTIONS,
};

const LSTM_OPTIONS = {
  projection: z.int().min(0).max(MAX_CELLS).default(0).meta({
    title: 'Projection',
    description: 'The width to which the output is brought, before it is passed on and fed back. 0 is none.',
  }),
  peepholes: z
    .boolean()
    .default(false)
    .meta({ title: 'Peepholes', description: 'Let the gates see the cell.' }),
  cellLimit: z
    .number()
    .min(0)
    .max(1e6)
    .default(0)
    .meta({ title: 'Cell limit', description: 'Cells are held within ± this. 0 is no limit.' }),
};

type Options = z.infer<z.ZodObject<typeof COMMON_OPTIONS>> &
  Partial<z.infer<z.ZodObject<typeof LSTM_OPTIONS>>>;
type Cell = Recurring['cell'];

/** For each direction, whether it runs against time. */
const REVERSED = { forward: [false], backward: [true], both: [false, true] };

/** Those of one direction, by key. All start within ±1 / √cells, as in PyTorch; but an LSTM's forget gates start open. */
function parametersOf(cell: Cell, options: Options, inputs: number): ParameterSpec[] {
  const { width, projection, peepholes } = options;
  const bound = 1 / Math.sqrt(width);
  const spec = (key: string, role: 'weights' | 'bias', rows: number, cols: number): ParameterSpec => ({
    key,
    role,
    rate: rateOf(options, role),
    rows,
    cols,
    initialise(values, { random }) {
      random.fillUniform(values, -bound, bound);
      if (cell === 'lstm' && key === 'bp') values.fill(1, width, 2 * width);
    },
  });
  return [
    spec('ltp', 'weights', inputs, GATES[cell] * width),
    spec('bp', 'bias', 1, GATES[cell] * width),
    spec('recurrent', 'weights', projection || width, GATES[cell] * width),
    ...(projection ? [spec('projection', 'weights', width, projection)] : []),
    ...(peepholes ? [spec('peepholes', 'bias', 1, 3 * width)] : []),
    ...(cell === 'gru' ? [spec('reset_bp', 'bias', 1, width)] : []),
  ];
}

function lowerDirection(
  cell: Cell,
  reversed: boolean,
  { ops, options, inputs: [x], parameters }: LowerContext<Options>,
): Transform {
  const { width } = options;
  const [w, b, recurrent, ...rest] = parameters;
  const projection = options.projection ? rest.shift() : undefined;
  const [vector]: (Tensor | undefined)[] = rest;
  // (m·P)·R is m·(P·R), so the projection too stays out of the loop.
  const weights = projection ? ops.gemm(projection, recurrent) : recurrent;
  const cellLimit = options.cellLimit || NO_LIMIT;
  const loop = ops.recurrence({
    source: applyAffine(ops, x, w, b),
    weights,
    vector,
    cell,
    reversed,
    cellLimit,
  });
  const earlier = (signal: Tensor): Tensor =>
    ops.unfold(signal, { offsets: [reversed ? 1 : -1], stride: 1, edges: 'zeros' });
  const output = projection ? ops.gemm(loop.out, projection) : loop.out;
  return {
    output,
    backward(gradient) {
      const atHidden = projection ? ops.inputGradient(gradient, projection) : gradient;
      const { out: atGates, productGradient: atProduct = atGates } = ops.recurrenceGradient(loop, atHidden);
      const atGate = (gate: number): Tensor => ops.columns(atProduct, gate * width, width);
      const atPeepholes = (): Tensor => {
        const old = earlier(loop.cells);
        const seen = [
          [0, old],
          [1, old],
          [3, loop.cells],
        ] as const;
        return ops.columnSum(
          join(
            ops,
            seen.map(([gate, cells]) => ops.map(atGate(gate), pointwise.multiply(cells))),
          ),
        );
      };
      const gradients: Gradient[] = affineGradients(ops, x, w, b, atGates);
      if (projection) {
        const atOutput = (): Tensor =>
          ops.map(
            ops.unfold(ops.inputGradient(atProduct, recurrent), {
              offsets: [reversed ? -1 : 1],
              stride: 1,
              edges: 'zeros',
            }),
            pointwise.add(gradient),
          );
        gradients.push([projection, () => ops.weightGradient(loop.out, atOutput())]);
      }
      gradients.push([recurrent, () => ops.weightGradient(earlier(output), atProduct)]);
      if (vector) gradients.push([vector, cell === 'gru' ? () => ops.columnSum(atGate(2)) : atPeepholes]);
      return gradients;
    },
  };
}

function behaviourOf(cell: Cell): Omit<LayerDefinition<Options>, 'title' | 'help' | 'options'> {
  return {
    group: 'time',
    ports: () => ['input'],
    width({ options: { width, projection, direction } }) {
      if (width % 4 === 0) return (projection || width) * REVERSED[direction].length;
      throw new LayerFault(`it has ${width} cells. Make that a multiple of 4.`);
    },
    span: ({ direction }, stride) => ({
      stride,
      left: direction === 'backward' ? 0 : Infinity,
      right: direction === 'forward' ? 0 : Infinity,
    }),
    parameters: ({ options, inputWidths: [inputs] }) =>
      REVERSED[options.direction].flatMap((_, i) =>
        parametersOf(cell, options, inputs).map((spec) =>
          i > 0 ? { ...spec, key: `reverse_${spec.key}` } : spec,
        ),
      ),
    lower(context) {
      const { ops, options, parameters } = context;
      const each = parameters.length / REVERSED[options.direction].length;
      const directions = REVERSED[options.direction].map((reversed, i) =>
        lowerDirection(cell, reversed, {
          ...context,
          parameters: parameters.slice(i * each, (i + 1) * each),
        }),
      );
      const outputs = directions.map(({ output }) => output);
      const widths = outputs.map(({ cols }) => cols);
      return {
        output: join(ops, outputs),
        backward: (gradient) =>
          directions.flatMap(({ backward }, i) => backward(partOf(ops, gradient, widths, i))),
      };
    },
  };
}

export const lstm = defineLayer<Options>({
  title: 'LSTM',
  help: 'c = f ⊙ c′ + i ⊙ g and y = o ⊙ tanh c, where the gates i, f, g and o are affine in x and the last output.',
  options: z.strictObject({ ...COMMON_OPTIONS, ...LSTM_OPTIONS }),
  ...behaviourOf('lstm'),
});

export const gru = defineLayer<Options>({
  title: 'GRU',
  help: 'y = z ⊙ y′ + (1 − z) ⊙ tanh(xW + b + r ⊙ (y′R + c)), with the reset gate r and the update gate z, as in PyTorch.',
  options: z.strictObject(COMMON_OPTIONS),
  ...behaviourOf('gru'),
});
