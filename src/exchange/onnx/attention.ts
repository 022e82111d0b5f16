// Self-attention. Within a window the queries go in blocks, each with the keys that it can see, so that memory grows
// with the length and not with its square.
import { range } from '../../base/lists.ts';
import { FLOAT } from '../../formats/onnx/write.ts';
import { rotarySpeed } from '../../base/rotary.ts';
import type { OptionsOf } from '../layer-values.ts';
import type { EmitContext, GraphBuilder } from './builder.ts';

type Options = OptionsOf<'attention'>;

const BLOCK = 32;
/** The score of a key that is not seen. It is finite, as the queries that fill the last block may see none. */
const UNSEEN = -1e30;
/** Angles are counted in whole parts of a turn: as floats, late ones would lose their last digits. */
const TURN = 2 ** 40;

export function attention(graph: GraphBuilder, context: EmitContext<Options>): string {
  const {
    inputs: [x],
    inputWidths: [width],
    options,
    values,
  } = context;
  const size = width / options.heads;
  const count = graph.rowCount(x);
  const projected = graph.reshape(graph.affine(x, values.ltp, values.bp), [-1, 3, options.heads, size]);
  const byHead = graph.node('Transpose', [projected], { perm: [1, 2, 0, 3] });
  const turned = options.positions === 'rotary' ? rotation(graph, count, size) : (value: string) => value;
  const { queryRows, keyRows, distances } = blocksOf(graph, count, options);

  // Each is heads × blocks × rows × size.
  const part = (index: number): string => graph.node('Gather', [byHead, graph.integer(index)]);
  const inBlocks = (value: string, rows: string): string =>
    graph.node('Gather', [value, graph.within(rows, count)], { axis: 1 });
  const [queries, keys] = [inBlocks(turned(part(0)), queryRows), inBlocks(turned(part(1)), keyRows)];

  let scores = graph.node('MatMul', [queries, graph.node('Transpose', [keys], { perm: [0, 1, 3, 2] })]);
  if (options.positions === 'relative') {
    const shifted = graph.node('Add', [distances, graph.integer(options.maxDistance)]);
    const columns = graph.within(shifted, graph.integer(values.distances.cols));
    const everywhere = graph.node('Expand', [columns, graph.node('Shape', [scores])]);
    const byDistance = graph.node('MatMul', [queries, graph.matrix(values.distances)]);
    scores = graph.node('Add', [scores, graph.node('GatherElements', [byDistance, everywhere], { axis: 3 })]);
  }
  const scaled = graph.node('Mul', [scores, graph.scalar(1 / Math.sqrt(size))]);
  const exists = graph.unsqueeze(graph.node('Equal', [keyRows, graph.within(keyRows, count)]), 1);
  const seen = [
    options.left !== 'all' && graph.node('Greater', [distances, graph.integer(-options.left - 1)]),
    options.right !== 'all' && graph.node('Less', [distances, graph.integer(options.right + 1)]),
  ].reduce<string>((all, test) => (test ? graph.node('And', [all, test]) : all), exists);
  const weights = graph.node('Softmax', [graph.node('Where', [seen, scaled, graph.scalar(UNSEEN)])], {
    axis: 3,
  });

  const attended = graph.node('MatMul', [weights, inBlocks(part(2), keyRows)]);
  const rows = graph.reshape(graph.node('Transpose', [attended], { perm: [1, 2, 0, 3] }), [-1, width]);
  return graph.affine(graph.node('Gather', [rows, graph.times(count)]), values.out_ltp, values.out_bp);
}

/**
 * The rows of each block's queries and keys, and the distance of each of a block's keys from each of its queries. With
 * no end to the window, one block has all rows.
 */
function blocksOf(
  graph: GraphBuilder,
  count: string,
  { left, right }: Options,
): { queryRows: string; keyRows: string; distances: string } {
  const isWindow = left !== 'all' && right !== 'all';
  const block = isWindow ? graph.integer(BLOCK) : count;
  const [before, after] = (isWindow ? [left, right] : [0, 0]).map((rows) =>
    graph.node('Min', [graph.integer(rows), count]),
  );
  const starts = graph.node('Range', [graph.integer(0), count, block]);
  const queries = graph.times(block);
  const keys = graph.node('Sub', [
    graph.times(graph.node('Add', [graph.node('Add', [before, block]), after])),
    before,
  ]);
  return {
    queryRows: graph.grid(starts, queries),
    keyRows: graph.grid(starts, keys),
    distances: graph.node('Sub', [keys, graph.unsqueeze(queries, 1)]),
  };
}

/** Gives what turns each pair of columns of heads × rows × size by its row's time. */
function rotation(graph: GraphBuilder, count: string, size: number): (value: string) => string {
  const columns = range(size);
  const speeds = columns.map((column) => Math.round((rotarySpeed(column, size) / (2 * Math.PI)) * TURN));
  const parts = graph.node('Mul', [graph.unsqueeze(graph.times(count), 1), graph.integers(speeds)]);
  const lastTurn = graph.node('Cast', [graph.node('Mod', [parts, graph.integer(TURN)])], { to: FLOAT });
  const angles = graph.node('Mul', [lastTurn, graph.scalar((2 * Math.PI) / TURN)]);
  const signs = graph.floats(Float32Array.from(columns, (column) => (column % 2 ? 1 : -1)));
  const [cosines, sines] = [
    graph.node('Cos', [angles]),
    graph.node('Mul', [graph.node('Sin', [angles]), signs]),
  ];
  const partners = graph.integers(columns.map((column) => column ^ 1));
  return (value) => {
    const swapped = graph.node('Gather', [value, partners], { axis: 2 });
    return graph.node('Add', [graph.node('Mul', [value, cosines]), graph.node('Mul', [swapped, sines])]);
  };
}
