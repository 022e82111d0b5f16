import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { egsOf, runData, temporary } from '../cli/data-support.ts';
import { distance, matricesOf, refusalOf } from '../data/support.ts';
import { conformance } from '../support/shared.ts';
import {
  bytes,
  text,
  host,
  matrices,
  openKaldi,
  numbers,
  textMatrices,
  textLines,
  weightedEgs,
} from './kaldi-support.ts';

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
