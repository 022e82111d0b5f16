import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { bareStep } from '../../src/backends/ops.ts';
import { MAX_TOKENS } from '../../src/backends/time-ops.ts';
import { range, sum } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { OpBuilder } from '../../src/network/builder.ts';
import { TensorPool } from '../../src/network/tensor-pool.ts';
import { ALL_KERNELS, wasm } from '../support/backends.ts';
import { interpreter } from '../support/interpreter.ts';
import { asUtterances, input, layer, randomFill, rig, withLabels } from '../support/networks.ts';

/** Each utterance is [rows, tokens]. `score` gives a row's score for a class. */
function problemOf(name, classes, utterances, score = (random) => 4 * random.uniform()) {
  const random = new Random(1, name);
  const rows = sum(utterances.map(([length]) => length));
  return {
    classes,
    lengths: utterances.map(([length]) => length),
    texts: utterances.map(([, count]) => range(count).map(() => 1 + random.below(classes - 1))),
    scores: Float32Array.from({ length: rows * classes }, (_, i) => score(random, i % classes)),
  };
}

const PROBLEMS = {
  'every short length, possible or not': [3, range(42).map((i) => [1 + (i % 6), i % 7])],
  'an alphabet of 5,001': [
    5001,
    [
      [9, 4],
      [2, 0],
    ],
  ],
  'more tokens than lanes': [7, [[340, 270]]],
  'scores far apart': [5, [[40, 9]], (random) => 300 * random.uniform()],
  // The paths that count are then thousands of nats below the likeliest beginnings.
  'a long utterance, with the blank favoured': [
    9,
    [[3200, 150]],
    (random, c) => random.uniform() + (c ? 0 : 9),
  ],
};

function tableOf(lengths) {
  return Int32Array.from([0, 0, ...lengths.flatMap((length, i) => [sum(lengths.slice(0, i)), length])]);
}

/** As the second step of a fill, and twice, so that the trellis is not clean. */
async function run(backend, { classes, lengths, texts, scores }) {
  const [rows, cursor, ops] = [sum(lengths), 3, []];
  const examples = cursor + Math.max(rows, texts.flat().length);
  const pool = new TensorPool({ batchSize: rows, examples, rows, targets: 1, segments: lengths.length + 1 });
  const builder = new OpBuilder(ops, pool, 'ctc');
  const source = pool.batch('scores', classes, 1);
  const out = builder.ctc(builder.softmax(source));
  const executor = await backend.load({ ops });
  executor.write(source, scores);
  executor.write(pool.segments(0), tableOf(lengths));
  executor.write(pool.text.transcripts, tableOf(texts.map(({ length }) => length)));
  executor.write(pool.text.tokens, Int32Array.from(texts.flat()));
  const step = { ...bareStep(rows), cursor, firstSegment: 1, rows: [rows, lengths.length] };
  await executor.run('ops', backend === interpreter ? [step] : [step, step]);
  const [gradient, results] = [
    await executor.read(out),
    await executor.read(pool.results('ctc'), cursor, rows),
  ];
  executor.dispose();
  const column = (c) => Array.from(results.filter((_, i) => i % 3 === c));
  return { gradient, losses: column(0), right: column(1), tokens: column(2) };
}

const exact = {};
describe.each(ALL_KERNELS)('CTC on $name', ({ create }) => {
  let backend;
  beforeAll(async () => void (backend = await create()));
  afterAll(() => backend.dispose());

  it.each(Object.keys(PROBLEMS))('agrees with float64 on %s', async (name) => {
    const problem = problemOf(name, ...PROBLEMS[name]);
    const [actual, expected] = [
      await run(backend, problem),
      (exact[name] ??= await run(interpreter, problem)),
    ];
    const worst = (errors) => errors.reduce((most, error) => Math.max(most, Math.abs(error)), 0);
    expect(worst(expected.gradient.map((x, i) => x - actual.gradient[i]))).toBeLessThan(1e-5);
    expect(worst(expected.losses.map((x, i) => (x - actual.losses[i]) / Math.max(x, 1)))).toBeLessThan(3e-6);
    expect([actual.right, actual.tokens]).toEqual([expected.right, expected.tokens]);
  });

  it.each([NaN, Infinity])('lets a score of %d through to the loss', async (score) => {
    const problem = problemOf('not finite', 6, [[5, 2]]);
    problem.scores[17] = score;
    expect(Number.isFinite(sum((await run(backend, problem)).losses))).toBe(false);
  });
});

it('the number of threads changes no bit of CTC', async () => {
  const problem = problemOf(
    'threads',
    12,
    range(9).map((i) => [30 + i, 2 * i]),
  );
  expect(await run(await wasm(3), problem)).toEqual(await run(await wasm(1), problem));
});

it('takes a transcript up to the limit, and refuses a longer one', async () => {
  const layers = [
    input(),
    layer('scores', 'affine', ['x'], { width: 'classes' }),
    layer('loss', 'ctc', ['scores']),
  ];
  const rigFor = async (count) => {
    const labels = range(MAX_TOKENS + 1).map((i) => (i < count ? 1 + (i % 4) : 0));
    return rig(await wasm(), layers, {
      fill: asUtterances(withLabels(randomFill(labels.length), labels), [labels.length]),
    });
  };
  const { engine, step } = await rigFor(MAX_TOKENS);
  const { weight, crossEntropy } = await step();
  engine.dispose();
  expect(weight).toBe(MAX_TOKENS);
  // There are few paths, so each token costs about what a guess among five does.
  expect(crossEntropy).toBeCloseTo(Math.log(5), 0);
  await expect(rigFor(MAX_TOKENS + 1)).rejects.toThrow(/2049 tokens, and CTC takes at most 2048/);
});
