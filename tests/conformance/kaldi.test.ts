import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { memorySource } from '../../src/base/bytes.ts';
import { readObject } from '../../src/formats/kaldi/archive.ts';
import { readInt, readMarker } from '../../src/formats/kaldi/basic.ts';
import { readPosteriors } from '../../src/formats/kaldi/posteriors.ts';
import { readTransitionModel } from '../../src/formats/kaldi/transition-model.ts';
import { readVector } from '../../src/formats/kaldi/vectors.ts';
import { egsOf, entriesOf, runData, temporary } from '../cli/data-support.ts';
import {
  IN_ORDER,
  archiveOf,
  countingCorpus,
  distance,
  examplesOf,
  fillsOf,
  matricesOf,
  memoryHost,
  open,
  refusalOf,
} from '../data/support.ts';
import { conformance, shared } from '../support/shared.ts';

const path = (name) => shared('data/kaldi', name);
const bytes = (name) => readFileSync(path(name));
const text = (name) => String(name.endsWith('.gz') ? gunzipSync(bytes(name)) : bytes(name));

/** Every file below some folders, by its path from `root`. */
function hostOf(root, folders, more = {}) {
  const names = folders.flatMap((folder) =>
    readdirSync(shared(root, folder)).map((name) => `${folder}/${name}`),
  );
  return memoryHost({
    ...Object.fromEntries(names.map((name) => [name, readFileSync(shared(root, name))])),
    ...more,
  });
}
const host = (more) => hostOf('data/kaldi', ['matrix', 'labels', 'transition', 'frontend', 'egs'], more);
const matrices = (name, roles, frontEnd) => matricesOf(name, host(), roles, frontEnd);
const openKaldi = (roles, settings) =>
  open(
    { features: 'matrix/fm.ark', labels: 'labels/ali.pdf.ark', ...roles },
    {},
    { ...settings, host: host() },
  );

// Expected values are taken from Kaldi's text with plain string operations, not with the readers under test.
const numbers = (line) =>
  (line.match(/[^\s[\]]+/g) ?? []).map((word) => (word === 'inf' ? Infinity : Number(word)));
const textMatrices = (name) =>
  Array.from(text(name).matchAll(/(\S*) +\[([^\]]*)\]/g), ([, key, body]) => [
    key,
    body
      .split('\n')
      .map(numbers)
      .filter((row) => row.length),
  ]);
const textLines = (name) =>
  text(name)
    .trim()
    .split('\n')
    .map((line) => line.replace(/^\S+/, ''));
const textPosteriors = (name) => textLines(name).flatMap((line) => line.match(/\[.*?\]/g).map(numbers));
const textAlignment = (name) =>
  textLines(name)
    .flatMap(numbers)
    .map((label) => [label, 1]);

/** Text has seven digits, of values up to about 100. */
const TEXT = 7e-6;
/** Read back as float32, such a value can land on its neighbour: this is their distance between 64 and 128. */
const FLOAT_STEP = 2 ** -17;

conformance('Kaldi matrices', () => {
  const TWINS = {
    'fm.txt': ['fm.ark', 'fm.ark.gz', 'fm.scp', 'fm.txt.scp'],
    'dm.txt': ['dm.ark'],
    'ranges.txt': ['ranges.scp'],
    'empty.txt': ['empty.ark'],
    'special.txt': ['special.ark'],
    ...Object.fromEntries(
      ['cm', 'cm2', 'cm3', 'edge_auto', 'edge_cm'].map((name) => [
        `${name}.txt`,
        [`${name}.ark`, `${name}.scp`],
      ]),
    ),
  };

  test.each(Object.entries(TWINS))('%s and its twins', async (expected, twins) => {
    for (const name of [expected, ...twins]) {
      expect(
        distance(await matrices(`matrix/${name}`), textMatrices(`matrix/${expected}`)),
        name,
      ).toBeLessThan(TEXT);
    }
  });

  test.each(['single.mat', 'single.txt'])('%s is keyed by its name', async (name) => {
    expect(
      distance(await matrices(`matrix/${name}`), [['single', textMatrices('matrix/single.txt')[0][1]]]),
    ).toBeLessThan(TEXT);
  });

  test.each([
    ['cm', 'fm', 2],
    ['cm2', 'fm', 3],
    ['cm3', 'fm', 5],
    ['edge_auto', 'edge', 1],
    ['edge_cm', 'edge', 2],
  ])('%s is decoded and encoded bit for bit', async (name, original, method) => {
    expect(await archiveOf(await matrices(`matrix/${name}.ark`))).toEqual(
      bytes(`matrix/${name}.decoded.ark`),
    );
    expect(await archiveOf(await matrices(`matrix/${original}.ark`), { method })).toEqual(
      bytes(`matrix/${name}.ark`),
    );
  });

  test.each(['fm.ark', 'empty.ark', 'special.ark'])('%s is written again as it was', async (name) => {
    expect(await archiveOf(await matrices(`matrix/${name}`))).toEqual(bytes(`matrix/${name}`));
  });
});

conformance('Kaldi labels', () => {
  const targets = async (roles, settings) =>
    (await examplesOf((await openKaldi(roles, settings)).train)).map((example) => example.targets);

  test.each(['ali.pdf.ark', 'ali.pdf.txt', 'post.onehot.ark', 'post.onehot.txt'])('%s', async (name) => {
    expect(await targets({ labels: `labels/${name}` })).toEqual(textAlignment('labels/ali.pdf.txt'));
  });

  test.each(['ali.tid.ark', 'ali.tid.scp', 'ali.tid.txt'])('%s as pdfs and as phones', async (name) => {
    const roles = { labels: `labels/${name}`, 'transition-model': 'transition/final.trans' };
    expect(await targets(roles)).toEqual(textAlignment('labels/ali.pdf.txt'));
    expect(await targets(roles, { transitionIdsAs: 'phones' })).toEqual(
      textAlignment('labels/ali.phone.txt'),
    );
    expect((await refusalOf(targets({ labels: roles.labels }))).message).toContain(
      'look like transition-ids',
    );
  });

  test.each(['post.soft.ark', 'post.soft.txt'])('%s', async (name) => {
    expect(
      distance(await targets({ labels: `labels/${name}` }), textPosteriors('labels/post.soft.txt')),
    ).toBeLessThan(1e-7);
    expect(await entriesOf(bytes(`labels/${name}`), readPosteriors)).toHaveLength(4);
  });

  test.each(['weights.ark', 'weights.txt'])('%s', async (name) => {
    const expected = textLines('labels/weights.txt').flatMap(numbers).filter(Boolean);
    expect((await targets({ weights: `labels/${name}` })).map(([, weight]) => weight)).toEqual(expected);
  });

  test.each(['counts.vec', 'counts.txt'])('%s', async (name) => {
    const counts = await readObject(memorySource(name, bytes(`labels/${name}`)), (reader) =>
      readVector(reader, readMarker(reader)),
    );
    expect([...counts]).toEqual(numbers(text('labels/counts.txt')));
  });

  test.each(['len.ark', 'len.txt'])('%s', async (name) => {
    expect((await entriesOf(bytes(`labels/${name}`), readInt)).map(({ value }) => value)).toEqual([
      20, 21, 22, 22,
    ]);
  });

  test.each(['final.trans', 'final.trans.txt', 'tuples.trans', 'tuples.trans.txt'])('%s', async (name) => {
    const { pdfs, phones } = await readObject(
      memorySource(name, bytes(`transition/${name}`)),
      readTransitionModel,
    );
    const table = text(`transition/${name.split('.')[0]}.table.txt`)
      .trim()
      .split('\n')
      .map(numbers)
      .filter(([id]) => id > 0);
    expect(Array.from(pdfs, (pdf, id) => [id, pdf, phones[id]]).slice(1)).toEqual(table);
  });
});

conformance('Kaldi’s front end', () => {
  const bySpeaker = (cmvn) => ({ cmvn: `frontend/${cmvn}`, utt2spk: 'frontend/utt2spk' });

  test.each([
    ['mean.txt', bySpeaker('cmvn.ark'), { cmvn: 'mean' }],
    ['meanvar.txt', bySpeaker('cmvn.ark'), { cmvn: 'mean-variance' }],
    ['deltas.txt', {}, { deltas: 2 }],
  ])('%s', async (name, roles, frontEnd) => {
    expect(
      distance(await matrices('matrix/fm.ark', roles, frontEnd), textMatrices(`frontend/${name}`)),
    ).toBeLessThan(TEXT);
  });

  // Seven digits of sums near 3,000 over 41 frames leave 1.2e-5 in a mean.
  test.each([
    ['cmvn.txt', 'cmvn.ark'],
    ['global.cmvn.txt', 'global.cmvn'],
  ])('%s is %s', async (...twins) => {
    const [fromText, fromBinary] = await Promise.all(
      twins.map((name) => matrices('matrix/fm.ark', bySpeaker(name), { cmvn: 'mean' })),
    );
    expect(distance(fromText, fromBinary)).toBeLessThan(2e-5);
  });

  test('splice.txt, and the statistics of global.cmvn', async () => {
    const { train, streams } = await openKaldi();
    const inputs = (await examplesOf(train, { context: { left: 3, right: 2 } })).map(({ input }) => input);
    expect(
      distance(
        inputs,
        textMatrices('frontend/splice.txt').flatMap(([, rows]) => rows),
      ),
    ).toBeLessThan(TEXT);
    const [[, [sums, squares]]] = textMatrices('frontend/global.cmvn.txt');
    const { mean, variance } = streams[0];
    expect(
      distance(
        mean,
        sums.slice(0, -1).map((sum) => sum / 85),
      ),
    ).toBeLessThan(TEXT);
    expect(
      distance(
        variance.map((v, i) => 85 * (v + mean[i] ** 2)),
        squares.slice(0, -1),
      ),
    ).toBeLessThan(0.07);
  });
});

async function weightedEgs(options, labels = 'post.onehot.ark', form = 'ark') {
  const file = temporary();
  const inputs = ['matrix/fm.ark', `labels/${labels}`, 'labels/weights.ark'].map(
    (name) => `ark:${path(name)}`,
  );
  const { log } = await runData(
    'get-weighted-egs',
    '--left-context=3',
    '--right-context=2',
    ...options,
    ...inputs,
    `${form}:${file('egs')}`,
  );
  return { log, written: readFileSync(file('egs')) };
}

conformance('Kaldi egs', () => {
  const flat = (examples) =>
    examples.map(({ key, value }) => [
      key,
      ...Object.values(value.labels),
      value.frames.data,
      value.leftContext,
      value.constants,
    ]);

  test.each([
    'plain',
    'wide',
    'soft',
    'const',
    'multi',
    'weighted',
    'weighted_threshold',
    'weighted_soft',
    'weighted_keep2',
    'weighted_const',
  ])('%s is its text twin', async (name) => {
    const examples = await egsOf(bytes(`egs/${name}.egs`));
    expect(examples).toHaveLength(text(`egs/${name}.txt.gz`).split('<NnetExample>').length - 1);
    expect(
      distance(flat(examples), flat(await egsOf(gunzipSync(bytes(`egs/${name}.txt.gz`))))),
    ).toBeLessThanOrEqual(FLOAT_STEP);
  });

  test.each(['plain.egs', 'multi.egs', 'multi.txt.gz'])('%s trains as its features do', async (name) => {
    const context = { left: 3, right: 2 };
    const [fromEgs, direct] = await Promise.all(
      [{ features: `egs/${name}`, labels: [] }, {}].map(async (roles) =>
        examplesOf((await openKaldi(roles)).train, { context }),
      ),
    );
    expect(fromEgs.map(({ targets }) => targets)).toEqual(direct.map(({ targets }) => targets));
    // Compression to 8 bits, of columns that span up to 60.
    expect(
      distance(
        fromEgs.map(({ input }) => input),
        direct.map(({ input }) => input),
      ),
    ).toBeLessThan(0.5);
  });

  test('the constants of const.egs become its last columns', async () => {
    const [{ input }] = await examplesOf((await openKaldi({ features: 'egs/const.egs', labels: [] })).train);
    expect(
      distance(input.slice(10), numbers(/<SpkInfo>(.*)/.exec(text('egs/const.txt.gz'))[1])),
    ).toBeLessThan(TEXT);
  });

  test.each([
    ['plain', []],
    ['wide', ['--left-context=5', '--right-context=5']],
    ['soft', [], 'post.soft.ark'],
  ])('we write %s byte for byte, and as text', async (name, options, labels) => {
    expect((await weightedEgs(options, labels)).written).toEqual(bytes(`egs/${name}.egs`));
    expect(await egsOf((await weightedEgs(options, labels, 'ark,t')).written)).toEqual(
      await egsOf(bytes(`egs/${name}.egs`)),
    );
  });
});

// The manifest of differences: each test names what Kaldi does, and shows what we do.
conformance('Where we differ from Kaldi', () => {
  test('Kaldi cannot read its own empty compressed matrix', async () => {
    expect(distance(await matrices('matrix/empty_cm.ark'), textMatrices('matrix/empty.txt'))).toBeLessThan(
      1e-4,
    );
  });

  test('Kaldi fails on -inf, and on a blank line in a list', async () => {
    const contents = { a: 'a [\n -inf ]', list: `\n${text('matrix/fm.scp')}\n\n` };
    expect(await matricesOf('a', host(contents))).toEqual([['a', [[-Infinity]]]]);
    expect(await matricesOf('list', host(contents))).toEqual(await matrices('matrix/fm.ark'));
  });

  test('Kaldi ends quietly at a truncation under the flag p', async () => {
    const file = temporary();
    writeFileSync(file('cut'), bytes('matrix/fm.ark').subarray(0, 2000));
    await expect(runData('copy-feats', `ark,p:${file('cut')}`, file('out'))).rejects.toThrow('truncated');
  });

  test.each([
    ['weighted', 'plain', 0, []],
    ['weighted_threshold', 'plain', 35, ['--weight-threshold=0.5']],
    ['weighted_soft', 'soft', 35, ['--weight-threshold=0.5'], 'post.soft.ark'],
    ['weighted_keep2', 'plain', 35, ['--weight-threshold=0.5', '--keep-proportion=2']],
  ])(
    '%s has labels that pile up and logs 0 examples; we write those frames of %s',
    async (name, intended, skipped, options, labels) => {
      const good = new Map((await egsOf(bytes(`egs/${intended}.egs`))).map((entry) => [entry.key, entry]));
      const expected = (await egsOf(bytes(`egs/${name}.egs`))).map(({ key }) => good.get(key));
      const { log, written } = await weightedEgs(options, labels);
      expect(await egsOf(written)).toEqual(expected);
      expect(log).toContain(
        `processed 4 feature files, wrote ${expected.length} examples, skipped ${skipped} examples, 0 files had errors.`,
      );
    },
  );

  test('Kaldi trains on piled-up labels', async () => {
    expect((await refusalOf(openKaldi({ features: 'egs/weighted.egs', labels: [] }))).message).toContain(
      'nnet-get-weighted-egs',
    );
  });

  test('Kaldi ignores --use-frame-weights', async () => {
    const examples = await egsOf((await weightedEgs(['--use-frame-weights=true'])).written);
    expect(examples.map(({ value }) => value.labels.weights[0])).toEqual(
      textLines('labels/weights.txt').flatMap(numbers),
    );
  });

  test('Kaldi loses constant columns, or in nnet-get-egs averages them', async () => {
    const examples = await egsOf((await weightedEgs(['--const-feat-dim=3'])).written);
    const framesOf = (list) => list.map(({ value }) => value.frames);
    expect(framesOf(examples)).toEqual(framesOf(await egsOf(bytes('egs/const.egs'))));
    const centres = (await matrices('matrix/fm.ark')).flatMap(([, rows]) => rows.map((row) => row.slice(10)));
    expect(examples.map(({ value }) => [...value.constants])).toEqual(centres);
  });
});

conformance('The SGD buffer against NERV’s', () => {
  test('the batches are the same, and go on where NERV’s buffer is too small', async () => {
    const cases = JSON.parse(readFileSync(shared('data/nerv/train/buffer_cases.json'), 'utf8'));
    for (const {
      batch_size: batchSize,
      buffer_size: bufferSize,
      utterance_lengths: lengths,
      batches,
      then_error,
    } of cases) {
      const { train } = await open({}, await countingCorpus(lengths));
      const frames = (await fillsOf(train, { ...IN_ORDER, batchSize, bufferSize, dropLastBatch: true }))
        .flat()
        .map(({ input }) => input[0]);
      const all = Array.from({ length: train.frames - (train.frames % batchSize) }, (_, frame) => frame);
      expect(frames).toEqual(then_error || bufferSize < batchSize ? all : batches.flat());
    }
  });
});

conformance('The spoken digits', () => {
  const openDigits = (roles) => open(roles, {}, { host: hostOf('data/fsdd', ['train', 'model']) });

  test('give Kaldi’s counts, and the same examples from a list and transition-ids', async () => {
    const direct = await openDigits({ features: 'train/feats.ark', labels: 'train/ali.pdf.ark' });
    const counts = numbers(readFileSync(shared('data/fsdd/model/pdf.counts'), 'utf8')).map(
      (count) => count - 0.5,
    );
    expect(direct.report).toMatchObject({
      sets: [{ utterances: 2400, frames: 100_305, histogram: counts }],
      findings: [],
    });
    const listed = await openDigits({
      features: 'train/feats.scp',
      labels: 'train/ali.1.gz',
      'transition-model': 'model/final.mdl',
    });
    const values = async ({ train }) =>
      (await examplesOf(train)).map(({ input, targets }) => [input, targets]);
    expect(distance(await values(listed), await values(direct))).toBe(0);
  });
});
