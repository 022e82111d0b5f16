// The layers that work on each row by itself.
import { range, sum } from '../../base/lists.ts';
import { sizesOf } from '../../network/layers/groups.ts';
import { parseColumns } from '../../network/layers/select.ts';
import { type GroupReduction, halvings } from '../../network/patterns.ts';
import { factorsOf } from '../layer-values.ts';
import type { Emitter, Emitters, GraphBuilder } from './builder.ts';

/** Our log layer takes nothing smaller. */
const LEAST_NORMAL = 2 ** -126;

const plain =
  (op: string): Emitter<unknown> =>
  (graph, { inputs }) =>
    graph.node(op, inputs);

export const FRAME_LAYERS: Emitters = {
  affine: (graph, { inputs: [x], values }) => graph.affine(x, values.ltp, values.bp),
  // The blocks become rows of their own.
  sharedAffine: (graph, { inputs: [x], values: { ltp, bp }, resolved }) =>
    graph.reshape(graph.affine(graph.reshape(x, [-1, ltp.rows]), ltp, bp), [-1, resolved.width]),
  bias: (graph, { inputs: [x], values }) => graph.node('Add', [x, graph.floats(values.bias.data)]),
  window: (graph, { inputs: [x], values }) => graph.node('Mul', [x, graph.floats(values.window.data)]),

  sigmoid: plain('Sigmoid'),
  tanh: plain('Tanh'),
  relu: plain('Relu'),
  prelu(graph, { inputs: [x], values: { alpha, beta } }) {
    const negative = graph.node('Less', [x, graph.scalar(0)]);
    return graph.node('Mul', [
      x,
      graph.node('Where', [negative, graph.floats(beta.data), graph.floats(alpha.data)]),
    ]);
  },
  gelu(graph, { inputs: [x] }) {
    const erf = graph.node('Erf', [graph.node('Div', [x, graph.scalar(Math.SQRT2)])]);
    const doubled = graph.node('Mul', [x, graph.node('Add', [erf, graph.scalar(1)])]);
    return graph.node('Mul', [doubled, graph.scalar(0.5)]);
  },
  swish: (graph, { inputs: [x] }) => graph.node('Mul', [x, graph.node('Sigmoid', [x])]),
  glu(graph, { inputs: [x], resolved: { width } }) {
    const [value, gate] = [0, width].map((first) => graph.columns(x, 2 * width, range(width, first)));
    return graph.node('Mul', [value, graph.node('Sigmoid', [gate])]);
  },
  log: (graph, { inputs: [x] }) => graph.node('Log', [graph.node('Max', [x, graph.scalar(LEAST_NORMAL)])]),
  power: (graph, { inputs: [x], options }) => raised(graph, x, options.p),
  softmax(graph, { inputs: [x], options: { blocks }, inputWidths: [width] }) {
    const sizes = blocks.length > 0 ? blocks : [width];
    const parts = sizes.map((size, i) => graph.columns(x, width, range(size, sum(sizes.slice(0, i)))));
    return graph.join(parts.map((part) => graph.node('Softmax', [part], { axis: 1 })));
  },

  pnorm(graph, context) {
    const {
      inputs: [x],
      options: { p },
    } = context;
    return raised(graph, reduceGroups(graph, raised(graph, x, p), sizesOf(context), 'sum'), 1 / p);
  },
  maxout: (graph, context) => reduceGroups(graph, context.inputs[0], sizesOf(context), 'max'),
  sumGroup: (graph, context) => reduceGroups(graph, context.inputs[0], sizesOf(context), 'sum'),

  layerNorm(graph, { inputs: [x], options, values: { gain, bp } }) {
    const centred = graph.node('Sub', [x, graph.node('ReduceMean', [x], { axes: [1] })]);
    return scaledAndShifted(graph, overRootMeanSquare(graph, centred, options.epsilon), gain.data, bp.data);
  },
  rmsNorm(graph, { inputs: [x], options: { blocks, epsilon }, inputWidths: [width] }) {
    return graph.reshape(overRootMeanSquare(graph, graph.reshape(x, [-1, width / blocks]), epsilon), [
      -1,
      width,
    ]);
  },
  batchNorm(graph, { inputs: [x], options, values }) {
    const centred = graph.node('Sub', [x, graph.floats(values.mean.data)]);
    return scaledAndShifted(graph, centred, factorsOf(values, options.epsilon), values.bp.data);
  },

  select: (graph, { inputs: [x], options, inputWidths: [width] }) =>
    graph.columns(x, width, parseColumns(options.columns)),
  margin: (graph, { inputs: [x], inputWidths: [width] }) =>
    graph.node('Sub', [x, graph.columns(x, width, [0])]),
  concat: (graph, { inputs }) => graph.join(inputs),
  combiner: (graph, { inputs, options: { lambda } }) =>
    graph.node(
      'Sum',
      inputs.map((x, i) => graph.node('Mul', [x, graph.scalar(lambda[i])])),
    ),
};

function raised(graph: GraphBuilder, x: string, exponent: number): string {
  return graph.node('Pow', [graph.node('Abs', [x]), graph.scalar(exponent)]);
}

function scaledAndShifted(
  graph: GraphBuilder,
  x: string,
  factors: Float32Array,
  shifts: Float32Array,
): string {
  return graph.node('Add', [graph.node('Mul', [x, graph.floats(factors)]), graph.floats(shifts)]);
}

function overRootMeanSquare(graph: GraphBuilder, x: string, epsilon: number): string {
  const meanSquare = graph.node('ReduceMean', [graph.node('Mul', [x, x])], { axes: [1] });
  return graph.node('Div', [x, graph.node('Sqrt', [graph.node('Add', [meanSquare, graph.scalar(epsilon)])])]);
}

function reduceGroups(
  graph: GraphBuilder,
  x: string,
  sizes: readonly number[],
  reduction: GroupReduction,
): string {
  return halvings(sizes, reduction).reduce((wider, pair) => {
    // Column −1 is the last one, and so has to be zeros.
    const padded = pair[1].includes(-1) ? graph.node('Pad', [wider, graph.integers([0, 0, 0, 1])]) : wider;
    const halves = pair.map((columns) =>
      graph.node('Gather', [padded, graph.integers(columns)], { axis: 1 }),
    );
    return graph.node(reduction === 'sum' ? 'Add' : 'Max', halves);
  }, x);
}
