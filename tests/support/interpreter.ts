// The op set in plain float64, written from src/backends/ops.ts and pointwise.ts. Both back ends are held to it.
import { GOLDEN, LOG_FLOOR } from '../../src/backends/constants.ts';
import { liveRows, rowsOn, epilogueOf, tensorsOf } from '../../src/backends/ops.ts';
import { isBroadcast } from '../../src/backends/pointwise.ts';
import { mix } from '../../src/base/random.ts';
import { TIME_OPS } from './time-interpreter.ts';

const LEAST_NORMAL = 2 ** -126;
const range = (length) => Array.from({ length }, (_, i) => i);
const argmax = (values) => values.reduce((best, value, i) => (value > values[best] ? i : best), 0);

function sum(count, term) {
  let total = 0;
  for (let i = 0; i < count; i++) total += term(i);
  return total;
}

function logSoftmax(row) {
  const top = row[argmax(row)];
  const logSum = Math.log(sum(row.length, (i) => Math.exp(row[i] - top)));
  return row.map((x) => x - top - logSum);
}

const sigmoid = (x) => 1 / (1 + Math.exp(-x));
const normalDensity = (x) => Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);

/** By its Taylor series. */
function normalShare(x) {
  if (Math.abs(x) > 9) return Number(x > 0);
  let series = 0;
  for (let n = 3, term = x; series + term !== series; term *= (x * x) / n, n += 2) series += term;
  return 0.5 + series * normalDensity(x);
}

function normalised(row, epsilon) {
  const mean = sum(row.length, (i) => row[i]) / row.length;
  const deviation = Math.sqrt(sum(row.length, (i) => (row[i] - mean) ** 2) / row.length + epsilon);
  return { values: row.map((x) => (x - mean) / deviation), deviation };
}

function descend(parameter, direction, [rate, decay], params) {
  const moved = parameter * (1 - decay * params.decayBefore) - rate * params.step * direction;
  return moved * (1 - decay * params.decayAfter);
}

// `y` holds the operands' values at this place. An update rewrites them.
const POINTWISE = {
  add: (x, { y, constants }) => x + constants[0] * y[0],
  multiply: (x, { y }) => x * y[0],
  divide: (x, { y }) => x / y[0],
  equals: (x, { y }) => Number(x === y[0]),
  max: (x, { y }) => Math.max(x, y[0]),
  power: (x, { constants: [exponent, signed] }) => x && Math.abs(x) ** exponent * (signed ? Math.sign(x) : 1),
  root: (x, { constants }) => Math.sqrt(x + constants[0]),
  scale: (x, { constants }) => x * constants[0],
  sigmoid,
  sigmoidDerivative: (x, { y }) => x * y[0] * (1 - y[0]),
  tanh: Math.tanh,
  tanhDerivative: (x, { y }) => x * (1 - y[0] ** 2),
  relu: (x) => Math.max(x, 0),
  reluDerivative: (x, { y }) => (y[0] > 0 ? x : 0),
  gelu: (x) => x * normalShare(x),
  geluDerivative: (x, { y }) => x * (normalShare(y[0]) + y[0] * normalDensity(y[0])),
  swish: (x) => x * sigmoid(x),
  swishDerivative: (x, { y }) => x * sigmoid(y[0]) * (1 + y[0] * sigmoid(-y[0])),
  log: (x) => (x <= LEAST_NORMAL ? LOG_FLOOR : Math.log(x)),
  logDerivative: (x, { y }) => (y[0] <= LEAST_NORMAL ? 0 : x / y[0]),
  dropout(x, { constants: [rate, salt], index, params }) {
    const draw = mix(mix(params.random + salt) + Math.imul(index, GOLDEN)) >>> 8;
    return draw < Math.fround(rate) * 2 ** 24 ? 0 : x / (1 - rate);
  },
  clip: (x, { y, constants }) => x * Math.min(1, constants[0] / Math.sqrt(y[0])),
  track: (x, { constants, old }) => old + constants[0] * (x - old),
  sgd(x, { y, constants, params, old }) {
    y[0] = params.momentum * y[0] + x;
    return descend(old, y[0], constants, params);
  },
  adam(x, { y, constants, params, old }) {
    y[0] = params.momentum * y[0] + (1 - params.momentum) * x;
    y[1] = params.beta2 * y[1] + (1 - params.beta2) * x * x;
    return descend(old, y[0] / (Math.sqrt(y[1]) + params.epsilon), constants, params);
  },
};

// Each gives row r of the op's output, before any epilogue.
const OPS = {
  gemm({ form, a, b, out }, r, { at, params }) {
    const inner = form === 'TN' ? liveRows(a, params) : a.cols;
    const left = range(inner).map((k) => (form === 'TN' ? at(a, k, r) : at(a, r, k)));
    return range(out.cols).map((c) =>
      sum(inner, (k) => left[k] * (form === 'NT' ? at(b, c, k) : at(b, k, c))),
    );
  },
  map: ({ source }, r, { row }) => row(source, r),
  columnSum({ source, lessRows }, _, { at, params }) {
    const rows = liveRows(source, params);
    const divisor = lessRows === undefined ? 1 : Math.max(rows - lessRows, 1);
    return range(source.cols).map((c) => sum(rows, (r) => at(source, r, c)) / divisor);
  },
  concat: ({ source, second }, r, { row }) => [...row(source, r), ...row(second, r)],
  layerNorm: ({ source, epsilon }, r, { row }) => normalised(row(source, r), epsilon).values,
  layerNormGradient({ source, gradient, gain, epsilon }, r, { at, row }) {
    const { values, deviation } = normalised(row(source, r), epsilon);
    const g = row(gradient, r).map((x, c) => x * at(gain, 0, c));
    const [level, along] = [sum(g.length, (c) => g[c]), sum(g.length, (c) => g[c] * values[c])];
    return g.map((x, c) => (x - (level + along * values[c]) / g.length) / deviation);
  },
  rowSum: ({ source }, r, { at }) => [sum(source.cols, (c) => at(source, r, c))],
  reshape: ({ source, out }, r, { at }) => range(out.cols).map((c) => at(source, 0, r * out.cols + c)),
  gather({ source, examples, picks }, r, { at, params }) {
    const centre = examples ? at(examples, params.cursor + r, 0) : r;
    return picks.map((pick) => (pick ? at(source, centre + pick.offset, pick.column) : 0));
  },
  scatter({ source, examples, out }, r, { at, row, params }) {
    const [, first, count] = row(examples, params.cursor + r);
    const dense = new Float64Array(out.cols);
    for (let i = first; i < first + count; i++) dense[at(source, i, 0)] += at(source, i, 1);
    return dense;
  },
  collect({ source, examples, entries, out }, r, { at, row, params }) {
    const [, first, count] = row(examples, params.cursor + r);
    for (let i = first; i < first + count; i++) row(out, i)[0] = at(source, r, at(entries, i, 0));
    return [];
  },
  softmax: ({ source }, r, { row }) => logSoftmax(row(source, r)).map(Math.exp),
  softmaxCe({ scores, targets, results }, r, { row, params }) {
    const [logP, t] = [logSoftmax(row(scores, r)), row(targets, r)];
    const weight = sum(t.length, (c) => t[c]);
    const loss = -sum(t.length, (c) => t[c] * Math.max(logP[c], LOG_FLOOR));
    row(results, params.cursor + r).set([loss, argmax(row(scores, r)) === argmax(t) ? weight : 0, weight]);
    return logP.map((value, c) => weight * Math.exp(value) - t[c]);
  },
  recordLoss: ({ source }, r, { at }) => [at(source, r, 0), 0, at(source, r, 1)],
  ...TIME_OPS,
};

function execute(op, memory, params) {
  const at = (tensor, r, c) => memory.get(tensor)[r * tensor.cols + c];
  const row = (tensor, r) => memory.get(tensor).subarray(r * tensor.cols, (r + 1) * tensor.cols);
  const isTable = op.out.kind === 'table';
  const context = { at, row, params, memo: new Map() };
  for (const r of range(isTable ? rowsOn(params, op.source.axis) : liveRows(op.out, params))) {
    const out = row(op.out, isTable ? params.cursor + r : r);
    OPS[op.kind](op, r, context).forEach((value, c) => {
      const index = r * op.out.cols + c;
      out[c] = epilogueOf(op).reduce((x, { kind, operands, constants }) => {
        const places = operands.map((operand) => (kind === 'clip' ? 0 : isBroadcast(operand) ? c : index));
        const y = operands.map((operand, i) => memory.get(operand)[places[i]]);
        const result = POINTWISE[kind](x, { y, constants, params, index, old: out[c] });
        operands.forEach((operand, i) => (memory.get(operand)[places[i]] = y[i]));
        return result;
      }, value);
    });
  }
}

/** A back end whose reads give float64. */
export const interpreter = {
  info: { kind: 'wasm', device: 'float64 interpreter', reason: '' },
  dispose() {},
  async load(program) {
    const memory = new Map(
      tensorsOf(program).map((tensor) => [tensor, new Float64Array(tensor.rows * tensor.cols)]),
    );
    return {
      write: (tensor, values) => memory.get(tensor).set(values),
      clear: (tensor) => memory.get(tensor).fill(0),
      run: async (list, steps) =>
        steps.forEach((params) => program[list].forEach((op) => execute(op, memory, params))),
      read: async (tensor, first = 0, rows = tensor.rows) =>
        memory.get(tensor).slice(first * tensor.cols, (first + rows) * tensor.cols),
      time: async () => undefined,
      dispose() {},
    };
  },
};
