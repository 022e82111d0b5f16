import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { memorySource } from '../../src/base/bytes.ts';
import { readObject } from '../../src/formats/kaldi/archive.ts';
import { readInt, readMarker } from '../../src/formats/kaldi/basic.ts';
import { readPosteriors } from '../../src/formats/kaldi/posteriors.ts';
import { readTransitionModel } from '../../src/formats/kaldi/transition-model.ts';
import { readVector } from '../../src/formats/kaldi/vectors.ts';
import { entriesOf } from '../cli/data-support.ts';
import {
  IN_ORDER,
  archiveOf,
  countingCorpus,
  distance,
  examplesOf,
  fillsOf,
  open,
  refusalOf,
} from '../data/support.ts';
import { conformance, shared } from '../support/shared.ts';
import {
  bytes,
  text,
  hostOf,
  matrices,
  openKaldi,
  numbers,
  textMatrices,
  textLines,
  textPosteriors,
  textAlignment,
  TEXT,
} from './kaldi-support.ts';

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
