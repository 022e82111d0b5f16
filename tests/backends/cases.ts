// Each op on tensors of random odd sizes, for a back end to be held to the float64 interpreter.
import { expect } from 'vitest';
import { inputsOf, liveRows, outputsOf } from '../../src/backends/ops.ts';
import { pointwise } from '../../src/backends/pointwise.ts';
import { Random } from '../../src/base/random.ts';
import { interpreter } from '../support/interpreter.ts';

const SHAPES_A_CASE = 6;
const COEFFICIENTS = {
  momentum: 0.9,
  step: 0.01,
  decayBefore: 0.02,
  decayAfter: 0.03,
  beta2: 0.99,
  epsilon: 0.1,
};

/** Makes one op's tensors, of random odd sizes, and their values. */
export class Bench {
  values = new Map();

  constructor(random, size) {
    this.random = random;
    this.size = size;
    this.batchSize = this.dim();
    this.cursor = random.below(5);
  }

  /** Often tiny, and often past the largest tile (256) or slab. */
  dim() {
    return 1 + this.random.below([4, 40, 90, 300][this.random.below(4)]);
  }

  tensor(kind, rows, cols, perFrame, value = () => this.size * (2 * this.random.uniform() - 1)) {
    const tensor = { name: `t${this.values.size}`, kind, rows, cols, perFrame };
    this.values.set(
      tensor,
      Float32Array.from({ length: rows * cols }, (_, i) => value(i % cols)),
    );
    return tensor;
  }

  batch = (cols, perFrame = 1, value?) =>
    this.tensor('batch', this.batchSize * perFrame, cols, perFrame, value);
  fixed = (rows, cols, value?) => this.tensor('fixed', rows, cols, 0, value);
  table = (cols, value?, rows = this.cursor + this.batchSize) => this.tensor('table', rows, cols, 0, value);
  positive = () => this.size * this.random.uniform();

  examples(columns) {
    const tensor = this.table(4, (column) => columns[column]?.() ?? 0);
    this.values.set(tensor, Int32Array.from(this.values.get(tensor)));
    return tensor;
  }
}

const gemm = (form, epilogueOf) => (t) => {
  const [inputs, outputs, blocks] = [t.dim(), t.dim(), 1 + t.random.below(2)];
  const [x, w, y] = [t.batch(inputs, blocks), t.fixed(inputs, outputs), t.batch(outputs, blocks)];
  const [a, b, out] = { NN: [x, w, y], NT: [y, w, x], TN: [x, y, w] }[form];
  return {
    kind: 'gemm',
    form,
    a,
    b,
    gradient: { NT: 'a', TN: 'b' }[form],
    out,
    epilogue: epilogueOf(t, out),
  };
};
const map = (epilogueOf) => (t) => {
  const out = t.batch(t.dim());
  return { kind: 'map', source: t.batch(out.cols), out, epilogue: epilogueOf(t, out) };
};
const like = (t, { kind, rows, cols, perFrame }, value?) => t.tensor(kind, rows, cols, perFrame, value);
const rowFor = (t, out) => t.fixed(1, out.cols);
const sgd = (t, out) => [pointwise.sgd(like(t, out), 0.5, 2)];
const adam = (t, out) => [pointwise.adam(like(t, out), like(t, out, t.positive), 0.5, 2)];

export const CASES = {
  'gemm NN': gemm('NN', () => []),
  'gemm NN + bias': gemm('NN', (t, out) => [pointwise.add(rowFor(t, out))]),
  'gemm NT + derivative': gemm('NT', (t, out) => [
    pointwise.sigmoidDerivative(like(t, out, () => t.random.uniform())),
  ]),
  'gemm TN + sgd': gemm('TN', sgd),
  'add, multiply and scale': map((t, out) => [
    pointwise.add(like(t, out), -0.5),
    pointwise.multiply(rowFor(t, out)),
    pointwise.scale(3),
    pointwise.multiply(like(t, out)),
  ]),
  ...Object.fromEntries(
    ['sigmoid', 'tanh', 'relu', 'log'].map((name) => [name, map(() => [pointwise[name]()])]),
  ),
  ...Object.fromEntries(
    ['tanhDerivative', 'reluDerivative', 'logDerivative'].map((name) => [
      name,
      map((t, out) => [pointwise[name](like(t, out))]),
    ]),
  ),
  dropout: map((t) => [pointwise.dropout(0.3, t.random.below(2 ** 24))]),
  'clip + adam'(t) {
    const out = t.fixed(t.dim(), t.dim());
    const epilogue = [pointwise.clip(t.fixed(1, 1, t.positive), 0.7 * Math.sqrt(t.size)), ...adam(t, out)];
    return { kind: 'map', source: like(t, out), out, epilogue };
  },
  'columnSum + sgd'(t) {
    const out = t.fixed(1, t.dim());
    return { kind: 'columnSum', source: t.batch(out.cols), out, epilogue: sgd(t, out) };
  },
  rowSum: (t) => ({ kind: 'rowSum', source: t.batch(t.dim()), out: t.batch(1), epilogue: [] }),
  reshape(t) {
    const [cols, blocks] = [t.dim(), 2 + t.random.below(4)];
    const sides = [t.batch(cols * blocks), t.batch(cols, blocks)];
    const [source, out] = t.random.below(2) ? sides : sides.toReversed();
    return { kind: 'reshape', source, out, epilogue: [] };
  },
  'gather with splice and normalisation'(t) {
    const [source, out] = [t.table(t.dim(), undefined, 50), t.batch(t.dim())];
    const pick = () => ({ offset: t.random.below(7) - 3, column: t.random.below(source.cols) });
    const examples = t.examples([() => 3 + t.random.below(44)]);
    const epilogue = [pointwise.add(rowFor(t, out)), pointwise.multiply(rowFor(t, out))];
    return { kind: 'gather', source, examples, picks: Array.from({ length: out.cols }, pick), out, epilogue };
  },
  'gather of columns'(t) {
    const [source, out] = [t.batch(t.dim()), t.batch(t.dim())];
    const pick = () => (t.random.below(5) ? { offset: 0, column: t.random.below(source.cols) } : null);
    return { kind: 'gather', source, picks: Array.from({ length: out.cols }, pick), out, epilogue: [] };
  },
  scatter(t) {
    const out = t.batch(t.dim());
    const source = t.table(2, (column) => (column ? t.positive() : t.random.below(out.cols)), 40);
    const examples = t.examples([undefined, () => t.random.below(30), () => t.random.below(10)]);
    return { kind: 'scatter', source, examples, out };
  },
  collect(t) {
    const source = t.batch(t.dim());
    let [rows, count] = [0, 0];
    // Some frames have no entries, and some more than there are lanes.
    const examples = t.examples([undefined, () => (rows += count), () => (count = t.random.below(70))]);
    const entries = t.table(2, () => t.random.below(source.cols), rows + count + 1);
    return { kind: 'collect', source, examples, entries, out: t.table(1, undefined, entries.rows) };
  },
  softmax(t) {
    const out = t.batch(t.dim());
    return { kind: 'softmax', source: like(t, out), out };
  },
  softmaxCe(t) {
    const out = t.batch(t.dim());
    // Few distinct values, so that there are ties for the highest score and target.
    const scores = like(t, out, () => (t.size * (t.random.below(9) - 4)) / 4);
    const targets = like(t, out, () => Math.max(t.random.below(8) - 5, 0) / 4);
    return { kind: 'softmaxCe', scores, targets, results: t.table(3), out };
  },
  recordLoss: (t) => ({ kind: 'recordLoss', source: t.batch(2), out: t.table(3) }),
};

/**
 * Runs the op on the first `frames` frames, and gives all that it writes. On a GPU, padding must be zero for
 * the gemm that reads it, which holds for what an op wrote; so batch inputs are first passed through a copy.
 */
export async function results(backend, op, bench, frames, options?) {
  const batches = inputsOf(op).filter(({ kind }) => kind === 'batch');
  const raw = new Map(batches.map((tensor) => [tensor, { ...tensor }]));
  const copies = batches.map((out) => ({ kind: 'map', source: raw.get(out), epilogue: [], out }));
  const executor = await backend.load({ list: [...copies, op] }, options);
  for (const tensor of [...inputsOf(op), op.out])
    executor.write(raw.get(tensor) ?? tensor, bench.values.get(tensor));
  await executor.run('list', [{ ...COEFFICIENTS, frames, cursor: bench.cursor, random: 0xfedcba98 }]);
  const written = [...outputsOf(op), ...(op.results ? [op.results] : [])];
  const values = await Promise.all(
    written.map((tensor) => executor.read(tensor, 0, liveRows(tensor, { frames }))),
  );
  executor.dispose();
  return values;
}

/** On values up to 1 and up to 1000, in full and part batches. `prepare` may change the values, and give load options. */
export async function expectAgreement(backend, name, prepare = (_op, _bench) => undefined) {
  for (let seed = 0; seed < 2 * SHAPES_A_CASE; seed++) {
    const bench = new Bench(new Random(seed, name), seed % 2 ? 1000 : 1);
    const op = CASES[name](bench);
    const frames = seed % 3 ? bench.batchSize : 1 + bench.random.below(bench.batchSize);
    const actual = await results(backend, op, bench, frames, prepare(op, bench));
    const expected = await results(interpreter, op, bench, frames);
    expected.forEach((values, n) => {
      // Rounding is relative to the largest terms, not to a sum in which they cancel.
      const scale = values.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
      const worst = values.reduce((most, value, i) => Math.max(most, Math.abs(value - actual[n][i])), 0);
      expect(actual[n]).toHaveLength(values.length);
      expect(worst / scale, `seed ${seed}, ${op.out.rows} × ${op.out.cols}`).toBeLessThan(3e-6);
    });
  }
}

export const GEMM_CASES = Object.keys(CASES).filter((name) => name.startsWith('gemm'));
