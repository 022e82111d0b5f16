import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { reportText } from '../../src/data/check/report-text.ts';
import { dataSchema, frontEndSchema } from '../../src/data/config.ts';
import { openTestSet } from '../../src/data/dataset.ts';
import {
  archiveOf,
  distance,
  examplesOf,
  filesOf,
  findingOf,
  fixture,
  keysOf,
  matricesOf,
  memoryHost,
  open,
  refusalOf,
} from './support.ts';

const column = (length, value = 1) => Array.from({ length }, () => [value]);

describe('the report', () => {
  test('counts each set, as plain data and as text', async () => {
    const { report } = await open();
    expect(structuredClone(report)).toEqual(report);
    expect(report.sets).toMatchObject([
      { name: 'train', utterances: 4, frames: 132, widths: { main: 5 }, histogram: [39, 42, 26, 25] },
    ]);
    expect(report.sets[0].hours).toBeCloseTo(1.32 / 3600, 12);
    expect(reportText(report)).toBe(
      'train: 4 utterances, 132 frames, 0.000367 hours, 5 wide\n4 classes; commonest: 1 (31.82 %), 0 (29.55 %), 2 (19.70 %)',
    );
  });

  test('names each faulty utterance, and the rest is used', async () => {
    const feats = await archiveOf([
      ['nan', [[1e6], [NaN]]],
      ['good', [[1], [3]]],
      ['good', column(2, 99)],
      ['short', column(6, 2)],
      ['long', column(8)],
      [
        'wide',
        [
          [1, 2],
          [3, 4],
        ],
      ],
      ['none', []],
      ['bare', column(2)],
    ]);
    const labels = 'nan 0 0\ngood 0 1\ngood 1 1\nshort 0 0\nlong 0 0\nwide 0 0\nnone\nstray 0 0\n';
    const { report, train, streams } = await open(
      {},
      { 'feats.ark': feats, 'pdfs.ark': labels },
      { check: { maxSkipped: 1 } },
    );
    expect(report.findings.map(({ kind, cases }) => [kind, cases[0].key, cases[0].detail])).toEqual([
      ['no-labels', 'bare', undefined],
      ['repeated-features', 'good', undefined],
      ['repeated-labels', 'good', undefined],
      ['empty', 'none', undefined],
      ['width', 'wide', 'features are 2 wide, not 1'],
      ['length', 'long', 'features have 8, labels have 2 frames'],
      ['not-finite', 'nan', 'frame 1, column 0 is NaN'],
      ['trimmed', 'short', 'features have 6, labels have 2 frames'],
      ['no-features', 'stray', undefined],
    ]);
    expect(report.sets[0]).toMatchObject({ utterances: 2, frames: 4, skippedUtterances: 6 });
    expect((await examplesOf(train)).map(({ input, targets }) => [input[0], targets[0]])).toEqual([
      [1, 0],
      [3, 1],
      [2, 0],
      [2, 0],
    ]);
    expect([...streams[0].mean, ...streams[0].variance]).toEqual([2, 0.5]);
  });

  test('comes with the refusal when much would be skipped', async () => {
    const labels = String(fixture('pdfs.txt')).replace(/bob_1.*\n/, '');
    const { message, report } = await refusalOf(open({}, { 'pdfs.ark': labels }));
    expect(message).toMatch(
      /want of labels \(1\)\n {2}bob_1[^]*25.00 % of the utterances and 39.39 % of the frames; the limit is 10.00 %/,
    );
    expect(report.findings).toMatchObject([
      { kind: 'no-labels', severity: 'error' },
      { kind: 'too-much-skipped', severity: 'error', set: 'train' },
    ]);
  });

  test('names a file that is empty', async () => {
    const { report } = await open({ labels: ['pdfs.ark', 'ali.2'] }, { 'ali.2': '' });
    expect(report.findings).toMatchObject([{ kind: 'empty-file', cases: [{ key: 'ali.2' }] }]);
  });

  test('asks for labels if none were given', async () => {
    expect((await refusalOf(open({ labels: [] }))).message).toMatch(/train set has features but no labels/);
  });

  test('shows both kinds of key when none match', async () => {
    const { message } = await refusalOf(open({}, { 'pdfs.ark': 'other 0 1' }));
    expect(message).toMatch(/ann_1[^]*Nothing can be used[^]*Labels without features \(1\)\n {2}other/);
  });

  test('finds a cv set of another width, or one that repeats the training set', async () => {
    const cv = (features) => open({ 'cv features': features, 'cv labels': 'pdfs.ark' });
    expect((await refusalOf(cv('normalised.ark'))).message).toMatch(
      /cv: .*wrong width\n.*train set has 5 columns, but .* has 15/,
    );
    expect(findingOf((await cv('feats.ark')).report, 'also-in-train')).toMatchObject({ set: 'cv', count: 4 });
  });
});

test('a small variance survives a large mean, in an utterance too long for one read', async () => {
  const [rows, cols] = [9000, 300];
  const feats = await archiveOf([
    ['u', Array.from({ length: rows }, (_, t) => Array(cols).fill(1e7 + (t < rows / 2 ? 1 : -1)))],
  ]);
  const { streams } = await open({}, { 'feats.ark': feats, 'pdfs.ark': 'u 1' });
  expect([...new Set(streams[0].mean), ...new Set(streams[0].variance)]).toEqual([1e7, 1]);
});

test('features or labels can be shared between sets', async () => {
  const lines = String(fixture('pdfs.txt')).split('\n');
  const roles = { features: [], 'all features': 'feats.ark', labels: 'a', 'cv labels': 'b' };
  const { train, cv, report } = await open(roles, { a: lines.slice(0, 3).join('\n'), b: lines[3] });
  expect([keysOf(train), keysOf(cv), report.findings]).toEqual([['ann_1', 'ann_2', 'bob_1'], ['bob_2'], []]);
});

test('streams are joined by key, whatever their order', async () => {
  const other = await matricesOf('centred.ark');
  const { train, streams } = await open(
    { 'train features side': 'side' },
    { side: await archiveOf(other.toReversed()) },
  );
  expect(streams.map(({ name, width }) => [name, width])).toEqual([
    ['main', 5],
    ['side', 5],
  ]);
  expect((await examplesOf(train, { stream: 'side' })).map(({ input }) => input)).toEqual(
    other.flatMap(([, rows]) => rows),
  );
  const lacking = open({ 'train features side': 'side' }, { side: await archiveOf(other.slice(1)) });
  expect((await refusalOf(lacking)).message).toContain('ann_1: it has no side features');
});

describe('the front end', () => {
  const frontEnd = { cmvn: 'mean-variance', deltas: 2 };
  const roles = { cmvn: 'cmvn.ark', utt2spk: 'utt2spk' };
  const evaluate = (more, widths) => {
    const files = filesOf({ 'test features': 'feats.ark', 'test labels': 'pdfs.ark', ...more });
    return openTestSet(dataSchema.parse({ files }), frontEndSchema.parse(frontEnd), memoryHost(), { widths });
  };

  test('gives Kaldi’s spliced frames, also where fills cut an utterance', async () => {
    const { train } = await open(roles, {}, { frontEnd });
    const examples = await examplesOf(train, { context: { left: 3, right: 2 }, batchSize: 3, bufferSize: 9 });
    const expected = (await matricesOf('spliced.ark')).flatMap(([, rows]) => rows);
    expect(
      distance(
        examples.map(({ input }) => input),
        expected,
      ),
    ).toBeLessThan(1e-5);
  });

  test('takes one matrix of statistics for all', async () => {
    const centred = await matricesOf('feats.ark', memoryHost(), { cmvn: 'global.cmvn' }, { cmvn: 'mean' });
    expect(distance(centred, await matricesOf('centred.ark'))).toBeLessThan(1e-5);
  });

  test('of a model is repeated, or says what is missing', async () => {
    const side = { 'all cmvn': 'cmvn.ark', 'all utt2spk': 'utt2spk' };
    expect((await evaluate(side, { main: 15 })).corpus.frames).toBe(132);
    expect((await refusalOf(evaluate({}))).message).toMatch(
      /applies CMVN, but the test set has no statistics/,
    );
    expect((await refusalOf(evaluate({ 'all cmvn': 'cmvn.ark' }))).message).toMatch(
      /want of CMVN[^]*utt2spk/,
    );
    expect((await refusalOf(evaluate({ ...side, 'test features': 'normalised.ark' }))).message).toMatch(
      /for 5 columns, but .* have 15/,
    );
    expect((await refusalOf(evaluate(side, { main: 39 }))).message).toMatch(
      /model takes 13 columns before the deltas .* has 5/,
    );
  });
});

test('egs are training input, with the context that they hold and no more', async () => {
  const context = { left: 5, right: 4 };
  const { train } = await open({ features: 'bob.egs', labels: [] });
  const expected = (await examplesOf((await open()).train, { context })).slice(73);
  const examples = await examplesOf(train, { context });
  expect(examples.map(({ targets }) => targets)).toEqual(expected.map(({ targets }) => targets));
  // They are compressed: a column's range of up to 15 has at least 63 steps.
  expect(
    distance(
      examples.map(({ input }) => input),
      expected.map(({ input }) => input),
    ),
  ).toBeLessThan(0.12);
  await expect(examplesOf(train, { context: { left: 5, right: 5 } })).rejects.toThrow(
    /examples have 5 and 4/,
  );
  const withDeltas = await open({ features: 'bob.egs', labels: [] }, {}, { frontEnd: { deltas: 1 } });
  await expect(examplesOf(withDeltas.train, { context })).rejects.toThrow(/need 7 frames .* and 6/);
  expect((await open({ features: ['bob.egs', 'bob.egs'], labels: [] })).train.frames).toBe(118);
  const { cv } = await open({ features: 'bob.egs', labels: [] }, {}, { validation: {} });
  expect(new Set(keysOf(cv).map((key) => key.split('-')[0])).size).toBe(1);
});

test('progress is reported, and a signal stops the check', async () => {
  const seen = [];
  await open({}, {}, { options: { onProgress: ({ task, fraction }) => fraction === 1 && seen.push(task) } });
  expect([...new Set(seen)]).toEqual(['Reading feats.ark', 'Reading pdfs.ark', 'Checking the train set']);
  await expect(open({}, {}, { options: { signal: AbortSignal.abort(new Error('stop')) } })).rejects.toThrow(
    'stop',
  );
});

test('what does not fit in memory goes to scratch files, which are removed', async () => {
  const entry = await archiveOf([['_', Array.from({ length: 1000 }, (_, t) => Array(1000).fill(t))]]);
  const keys = [...'abcdefghijklmn'];
  const big = Buffer.concat(
    keys.map((key) => gzipSync(Buffer.concat([Buffer.from(key), entry.subarray(1)]), { level: 1 })),
  );
  const host = memoryHost({ big, 'pdfs.ark': keys.map((key) => `${key} 0\n`).join('') });
  const dataset = await open({ features: 'big' }, {}, { host });
  expect([host.scratchFiles, dataset.train.frames, dataset.streams[0].mean[999]]).toEqual([1, 14_000, 499.5]);
  await dataset.close();
  expect(host.scratchFiles).toBe(0);
});
