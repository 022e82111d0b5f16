import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { egsOf, runData, temporary } from '../cli/data-support.ts';
import { FIXTURES, archiveOf, distance, fixture, matricesOf, memoryHost } from '../data/support.ts';
import { kaldi, withKaldi } from '../support/kaldi.ts';

withKaldi('Real Kaldi', () => {
  test.each(['ark', 'ark,t'])('reads the features that we write as %s, by their list', async (form) => {
    const file = temporary();
    await runData('copy-feats', join(FIXTURES, 'method2.ark'), `${form},scp:${file('ark')},${file('scp')}`);
    expect(kaldi('copy-feats', `scp:${file('scp')}`, 'ark:-')).toEqual(fixture('method2.decoded.ark'));
  });

  test.each(['ark', 'ark,t'])('reads the egs that we write as %s', async (form) => {
    const file = temporary();
    const inputs = ['feats.ark', 'soft.ark', 'weights.ark'].map((name) => join(FIXTURES, name));
    await runData(
      'get-weighted-egs',
      '--use-frame-weights',
      '--const-feat-dim=1',
      '--left-context=9',
      ...inputs,
      `${form}:${file('egs')}`,
    );
    const [ours, copied] = [
      await egsOf(readFileSync(file('egs'))),
      await egsOf(kaldi('nnet-copy-egs', `ark:${file('egs')}`, 'ark:-')),
    ];
    const rest = (examples) => examples.map(({ key, value }) => [key, value.labels, value.constants]);
    expect(rest(copied)).toEqual(rest(ours));
    // Kaldi compresses what it reads as text a second time.
    const frames = (examples) => examples.map(({ value }) => value.frames.data);
    expect(distance(frames(copied), frames(ours))).toBeLessThanOrEqual(form === 'ark' ? 0 : 0.1);
  });

  test.each([1, 2, 3, 4, 5, 6, 7])('compresses random matrices by method %i as we do', async (method) => {
    const value = fc.oneof(
      fc.float({ min: -1e6, max: 1e6, noNaN: true }),
      fc.integer({ min: -3, max: 3 }),
      fc.integer().map((n) => n / 2 ** 26),
    );
    const rows = fc.array(fc.array(value, { minLength: 3, maxLength: 3 }), {
      minLength: 1,
      maxLength: 600,
      size: 'max',
    });
    const short = fc.array(fc.array(value, { minLength: 2, maxLength: 2 }), { minLength: 2, maxLength: 12 });
    const entries = fc
      .sample(fc.oneof(rows, short), { seed: 5, numRuns: 100 })
      .map((matrix, i) => [`m${i}`, matrix]);
    const file = temporary();
    writeFileSync(file('plain'), await archiveOf(entries));
    kaldi(
      'copy-feats',
      '--compress',
      `--compression-method=${method}`,
      `ark:${file('plain')}`,
      `ark:${file('theirs')}`,
    );
    const theirs = readFileSync(file('theirs'));
    expect((await archiveOf(entries, { method })).equals(theirs)).toBe(true);
    const decoded = await archiveOf(await matricesOf('theirs', memoryHost({ theirs })));
    expect(decoded.equals(kaldi('copy-feats', `ark:${file('theirs')}`, 'ark:-'))).toBe(true);
  });
});
