import { expect, test } from 'vitest';
import { range } from '../../src/base/lists.ts';
import { countingCorpus, distance, matricesOf, refusalOf } from '../data/support.ts';
import { classifying, modelFrom } from './random-model.ts';
import { hostWith, modelOf, onEachBackend, outputsOf, reopen, suiteBackend } from './support.ts';

onEachBackend((backend) => {
  test.each([
    ['one longer than a fill, among short and empty ones', [3, 0, 9000, 1, 511, 8192, 0]],
    ['single frames, whose context fills the buffer', Array(700).fill(1)],
    ['only empty ones', [0, 0]],
  ])('utterances keep their own frames: %s', async (_, lengths) => {
    const host = hostWith(await countingCorpus(lengths));
    let next = 0;
    const expected = lengths.map((length, u) => {
      const first = next;
      next += length;
      return [
        `u${u}`,
        range(length, first).map((t) => [Math.max(first, t - 30), t, Math.min(next - 1, t + 2)]),
      ];
    });
    expect(
      distance(await outputsOf(backend(), await reopen('<expand> 3 1 v 3 -30 0 2'), { host }), expected),
    ).toBe(0);
  });
});

const backend = suiteBackend();
const network = () => modelOf(['transform.nnet', 'net.nnet']);

test("the model's CMVN and deltas are repeated, and asked for if they are missing", async () => {
  const plain = modelFrom(
    [['in', 'features', [], { left: 3, right: 2, order: 'by-frame' }], ...classifying('in')],
    {
      streams: [{ name: 'main', width: 15 }],
    },
  );
  const model = { ...plain, frontEnd: { ...plain.frontEnd, cmvn: 'mean-variance', deltas: 2 } };
  const spliced = await outputsOf(backend(), model, { output: 'in', cmvn: 'cmvn.ark', utt2spk: 'utt2spk' });
  expect(distance(spliced, await matricesOf('spliced.ark'))).toBeLessThan(2e-5);
  expect((await refusalOf(outputsOf(backend(), model))).message).toContain('has no statistics');
  expect((await refusalOf(outputsOf(backend(), model, { cmvn: 'cmvn.ark' }))).message).toContain('utt2spk');
});

test('a class that was never seen cannot be chosen', async () => {
  const model = { ...(await network()), classCounts: Float32Array.of(1, 0, 1, 2) };
  const [[, [posteriors]]] = await outputsOf(backend(), model);
  const [[, [row]]] = await outputsOf(backend(), model, { output: 'loglike' });
  expect(row[1]).toBeLessThan(-1e19);
  expect(row[3]).toBeCloseTo(Math.log(2 * posteriors[3]), 5);
});

test("a posterior that underflows gives Kaldi's floor", async () => {
  const model = { ...(await reopen('<softmax> 2 2')), classCounts: Float32Array.of(1, 1) };
  const host = hostWith({ x: 'u [\n0 -200 ]\n' });
  const [[, [row]]] = await outputsOf(backend(), model, { host, features: 'x', output: 'loglike' });
  expect(distance(row, [Math.log(2), Math.log(2e-20)])).toBeLessThan(2e-5);
});

test.each([
  [{ output: 'loglike' }, 'need priors'],
  [{ output: 'affine9' }, 'has no layer "affine9". Its layers are: features0, bias0'],
  [{ features: 'normalised.ark' }, 'the model takes 5 columns, but the stream "main" has 15'],
  [{ features: ['feats.ark', 'feats.txt'] }, 'make keys unique'],
  [{ output: 'labels0' }, 'needs layer "labels0", which only training has'],
  [{ features: 'bob.egs' }, 'training examples'],
  [{ features: 'nothing' }, 'There are no features in nothing'],
  [{ features: 'nan' }, 'The features of "b" hold NaN in column 2'],
])('refuses %j', async (options, message) => {
  const host = hostWith({ nothing: '', nan: 'a [\n1 2 3 4 5 ]\nb [\n1 2 nan 4 5 ]\n' });
  expect((await refusalOf(outputsOf(backend(), await network(), { host, ...options }))).message).toContain(
    message,
  );
});

test('a result that overflows is refused', async () => {
  const host = hostWith({ x: 'a [\n1\n1e30 ]\n' });
  const outputs = outputsOf(backend(), await reopen('<window> 1 1 v 1 1e30'), { host, features: 'x' });
  expect((await refusalOf(outputs)).message).toContain('gives Infinity for frame 1 of "a"');
});
