// The layers that read neighbouring rows. They gather them by numbers worked out from the input's own length.
import { range } from '../../base/lists.ts';
import { FLOAT } from '../../formats/onnx/write.ts';
import { patchesOf } from '../../network/layers/convolution-2d.ts';
import { offsetsOf as kernelOf, tapsOf } from '../../network/layers/convolution.ts';
import { POOLING_EPSILON } from '../../network/layers/pooling.ts';
import { columnsOf, offsetsOf } from '../hoist.ts';
import { inputOf } from '../layer-values.ts';
import { type Emitters, type GraphBuilder, inputName } from './builder.ts';

type Taps = ReturnType<typeof tapsOf>;

export const TIME_LAYERS: Emitters = {
  features(graph, { resolved }) {
    const { stream, streamWidth, picks } = inputOf(resolved);
    const offsets = offsetsOf(picks);
    const frames = spliced(graph, inputName(stream), { offsets, stride: 1, edges: 'repeat' });
    return graph.columns(frames, offsets.length * streamWidth, columnsOf(picks, offsets, streamWidth));
  },
  splice: (graph, { inputs: [x], options }) => spliced(graph, x, tapsOf(options)),
  convolution: (graph, { inputs: [x], options, values }) =>
    graph.affine(spliced(graph, x, tapsOf(options)), values.ltp, values.bp),
  convolution2d(graph, context) {
    const {
      inputs: [x],
      options,
      values: { ltp, bp },
      resolved,
    } = context;
    // Column −1 is the last one, and so has to be zeros.
    const padded = graph.node('Pad', [spliced(graph, x, tapsOf(options)), graph.integers([0, 0, 0, 1])]);
    const sides = patchesOf(context).map((columns) => {
      const patches = graph.node('Gather', [padded, graph.integers(columns)], { axis: 1 });
      return graph.affine(graph.reshape(patches, [-1, ltp.rows]), ltp, bp);
    });
    return graph.reshape(graph.node('Max', sides), [-1, resolved.width]);
  },
  slidingMax(graph, { inputs: [x], options: { reach } }) {
    const rows = unfolded(graph, x, { offsets: range(2 * reach + 1, -reach), stride: 1, edges: 'repeat' });
    return graph.node('ReduceMax', [rows], { axes: [1], keepdims: 0 });
  },
  depthwise(graph, { inputs: [x], options, values: { ltp, bp } }) {
    const taps = unfolded(graph, x, { offsets: kernelOf(options), stride: 1, edges: 'zeros' });
    const products = graph.node('Mul', [taps, graph.matrix(ltp)]);
    const filtered = graph.node('ReduceSum', [products, graph.integers([1])], { keepdims: 0 });
    return bp ? graph.node('Add', [filtered, graph.floats(bp.data)]) : filtered;
  },
  pooling(graph, { inputs: [x], options: { statistic, window } }) {
    const { runs, meanOf } = runsOf(graph, x, window);
    if (statistic === 'max') return graph.node('ReduceMax', [runs], { axes: [1], keepdims: 0 });
    const mean = meanOf(runs);
    if (statistic === 'mean') return mean;
    const centred = graph.node('Sub', [runs, graph.unsqueeze(mean, 1)]);
    const variance = meanOf(graph.node('Mul', [centred, centred]));
    return graph.join([
      mean,
      graph.node('Sqrt', [graph.node('Add', [variance, graph.scalar(POOLING_EPSILON)])]),
    ]);
  },
  upsample(graph, { inputs: [x], options, inputStride, frames }) {
    const count = graph.rowCount(frames);
    const framesPerRow = inputStride === Infinity ? count : graph.integer(inputStride);
    return graph.node('Gather', [x, graph.node('Div', [graph.times(count, options.stride), framesPerRow])]);
  },
};

/** For each row of the output, the numbers of the rows that it reads, which may lie beyond the ends. */
function rowsRead(graph: GraphBuilder, x: string, { offsets, stride }: Taps): string {
  return graph.grid(graph.times(graph.rowCount(x), stride), graph.integers(offsets));
}

/** Rows × taps × columns. */
export function unfolded(graph: GraphBuilder, x: string, taps: Taps): string {
  let [source, rows] = [x, rowsRead(graph, x, taps)];
  if (taps.edges === 'zeros') {
    // A row of zeros at either end is then what is repeated.
    source = graph.node('Pad', [x, graph.integers([1, 0, 1, 0])]);
    rows = graph.node('Add', [rows, graph.integer(1)]);
  }
  return graph.node('Gather', [source, graph.within(rows, graph.rowCount(source))]);
}

function spliced(graph: GraphBuilder, x: string, taps: Taps): string {
  return graph.node('Flatten', [unfolded(graph, x, taps)], { axis: 1 });
}

/** The rows as runs × rows × columns, and how to average such a value within each run. */
function runsOf(
  graph: GraphBuilder,
  x: string,
  window: number | 'utterance',
): { runs: string; meanOf(value: string): string } {
  const average = (value: string): string => graph.node('ReduceMean', [value], { axes: [1], keepdims: 0 });
  if (window === 'utterance') return { runs: graph.unsqueeze(x, 0), meanOf: average };
  // A short last run is filled with copies of the last row, which count for nothing in a mean.
  const taps: Taps = { offsets: range(window), stride: window, edges: 'repeat' };
  const isReal = graph.node('Less', [rowsRead(graph, x, taps), graph.rowCount(x)]);
  const weights = graph.unsqueeze(graph.node('Cast', [isReal], { to: FLOAT }), 2);
  return {
    runs: unfolded(graph, x, taps),
    meanOf: (value) => graph.node('Div', [average(graph.node('Mul', [value, weights])), average(weights)]),
  };
}
