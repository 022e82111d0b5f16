// LSTM and GRU, as ONNX's own operators wherever those compute the same.
import { range } from '../../base/lists.ts';
import { joined, type Matrix, transposed } from '../../base/matrix.ts';
import type { OnnxPort } from '../../formats/onnx/write.ts';
import { columnBlocks } from '../../formats/rearrange.ts';
import { directionsOf, type OptionsOf, type Values } from '../layer-values.ts';
import type { EmitContext, GraphBuilder } from './builder.ts';

/** Where ONNX's gates are among ours. It has i, o, f, g; the peepholes i, o, f; and z, r, n. */
const LSTM_GATES = [0, 3, 1, 2];
const PEEPHOLES = [0, 2, 1];
const GRU_GATES = [1, 0, 2];
/** An optional input that is left out. */
const NONE = '';

interface Direction {
  readonly x: string;
  readonly values: Values;
  readonly cells: number;
  readonly reversed: boolean;
}

export function lstm(graph: GraphBuilder, context: EmitContext<OptionsOf<'lstm'>>): string {
  const { cellLimit } = context.options;
  return eachWay(graph, context, (direction) =>
    cellLimit ? limitedLstm(graph, direction, cellLimit) : plainLstm(graph, direction),
  );
}

export function gru(graph: GraphBuilder, context: EmitContext<OptionsOf<'gru'>>): string {
  return eachWay(graph, context, (direction) => {
    const { values, cells } = direction;
    const recurrentBias = joined(new Float32Array(2 * cells), values.reset_bp.data);
    const bias = joined(columnBlocks(values.bp, GRU_GATES).data, recurrentBias);
    const weights = [values.ltp, values.recurrent].map((matrix) => byGate(graph, matrix, GRU_GATES));
    const parameters = [...weights, graph.floats(bias, [1, bias.length])];
    return operator(graph, 'GRU', direction, parameters, { linear_before_reset: 1 });
  });
}

function eachWay(
  graph: GraphBuilder,
  { inputs: [x], options, values }: EmitContext<OptionsOf<'gru'>>,
  emit: (direction: Direction) => string,
): string {
  return graph.join(
    directionsOf(values).map((own, i) =>
      emit({ x, values: own, cells: options.width, reversed: i > 0 || options.direction === 'backward' }),
    ),
  );
}

/** One direction × gates' cells × inputs. */
function byGate(graph: GraphBuilder, matrix: Matrix, order: readonly number[]): string {
  return graph.floats(transposed(columnBlocks(matrix, order)).data, [1, matrix.cols, matrix.rows]);
}

/** The utterance is a batch of one. */
function operator(
  graph: GraphBuilder,
  op: 'LSTM' | 'GRU',
  { x, cells, reversed }: Direction,
  parameters: readonly string[],
  attributes = {},
): string {
  const all = { hidden_size: cells, direction: reversed ? 'reverse' : 'forward', ...attributes };
  return graph.reshape(graph.node(op, [graph.unsqueeze(x, 1), ...parameters], all), [-1, cells]);
}

/** ONNX's has no projection, but (m·P)·R is m·(P·R). */
function plainLstm(graph: GraphBuilder, direction: Direction): string {
  const {
    values: { ltp, bp, recurrent, projection, peepholes },
    cells,
  } = direction;
  const feedback = byGate(graph, recurrent, LSTM_GATES);
  const hidden = operator(graph, 'LSTM', direction, [
    byGate(graph, ltp, LSTM_GATES),
    projection ? graph.node('MatMul', [feedback, graph.matrix(transposed(projection))]) : feedback,
    graph.floats(joined(columnBlocks(bp, LSTM_GATES).data, new Float32Array(4 * cells)), [1, 8 * cells]),
    ...(peepholes ? [NONE, NONE, NONE, graph.matrix(columnBlocks(peepholes, PEEPHOLES))] : []),
  ]);
  return projection ? graph.affine(hidden, projection) : hidden;
}

/** ONNX's `clip` limits what the gates are given and not the cells, so this one is a loop. */
function limitedLstm(graph: GraphBuilder, { x, values, cells, reversed }: Direction, limit: number): string {
  const width = values.recurrent.rows;
  const port = (name: string, columns: number): OnnxPort => ({ name, rows: 1, width: columns });
  const inputs = [width, cells, 4 * cells].map((columns) => port(graph.name('step'), columns));
  const firstNode = graph.nodes.length;
  const [output, cell] = lstmStep(
    graph,
    inputs.map(({ name }) => name),
    values,
    limit,
  );
  const outputs = [port(output, width), port(cell, cells), port(graph.node('Identity', [output]), width)];
  const body = { inputs, outputs, nodes: graph.nodes.splice(firstNode) };

  const states = [width, cells].map((columns) => graph.floats(new Float32Array(columns), [1, columns]));
  const results = outputs.map(() => graph.name('Scan'));
  const order = [Number(reversed)];
  const shares = graph.unsqueeze(graph.affine(x, values.ltp, values.bp), 1);
  graph.nodes.push({
    op: 'Scan',
    inputs: [...states, shares],
    outputs: results,
    attributes: { body, num_scan_inputs: 1, scan_input_directions: order, scan_output_directions: order },
  });
  return graph.reshape(results[2], [-1, width]);
}

/** From the last output, the last cells and the input's share of the gates, to the next output and cells. */
function lstmStep(
  graph: GraphBuilder,
  [lastOutput, lastCell, share]: readonly string[],
  { recurrent, projection, peepholes }: Values,
  limit: number,
): [string, string] {
  const cells = recurrent.cols / 4;
  const sums = graph.node('Gemm', [lastOutput, graph.matrix(recurrent), share]);
  const [i, f, g, o] = range(4).map((gate) => graph.columns(sums, 4 * cells, range(cells, gate * cells)));
  const times = (a: string, b: string): string => graph.node('Mul', [a, b]);
  const gate = (sum: string, index: number, seen: string): string => {
    const weights = peepholes?.data.subarray(index * cells, (index + 1) * cells);
    return graph.node('Sigmoid', [
      weights ? graph.node('Add', [sum, times(seen, graph.floats(weights))]) : sum,
    ]);
  };
  const added = times(gate(i, 0, lastCell), graph.node('Tanh', [g]));
  const unlimited = graph.node('Add', [times(gate(f, 1, lastCell), lastCell), added]);
  const cell = graph.node('Clip', [unlimited, graph.scalar(-limit), graph.scalar(limit)]);
  const hidden = times(gate(o, 2, cell), graph.node('Tanh', [cell]));
  return [projection ? graph.affine(hidden, projection) : hidden, cell];
}
