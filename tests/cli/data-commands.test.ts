import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Command } from 'commander';
import { describe, expect, test } from 'vitest';
import { addDataOptions } from '../../src/cli/data-options.ts';
import { applyDataOptions } from '../../src/node/data-options.ts';
import { dataSchema, frontEndSchema } from '../../src/data/config.ts';
import { FIXTURES, archiveOf, distance, fixture, matricesOf, memoryHost } from '../data/support.ts';
import { egsOf, runData, temporary } from './data-support.ts';

const at = (name) => join(FIXTURES, name);
const plain = await matricesOf('feats.ark');

describe('copy-feats', () => {
  test('writes Kaldi’s bytes, with a list that reads back', async () => {
    const file = temporary();
    const { log } = await runData(
      'copy-feats',
      '--compress',
      `ark,s,cs:${at('feats.txt')}`,
      `ark,scp:${file('a.ark')},${file('a.scp')}`,
    );
    expect([log, readFileSync(file('a.ark'))]).toEqual([
      'Copied 4 feature matrices.',
      fixture('method1.ark'),
    ]);
    await runData('copy-feats', '--compress=false', `scp:${file('a.scp')}`, file('b.ark.gz'));
    expect(gunzipSync(readFileSync(file('b.ark.gz')))).toEqual(fixture('method1.decoded.ark'));
  });

  test('applies CMVN and deltas', async () => {
    const file = temporary();
    await runData(
      'copy-feats',
      '--cmvn',
      `ark:${at('cmvn.ark')}`,
      '--utt2spk',
      at('utt2spk'),
      '--norm-vars',
      '--deltas=2',
      at('feats.ark'),
      file('x'),
    );
    const written = await matricesOf('x', memoryHost({ x: readFileSync(file('x')) }));
    expect(distance(written, await matricesOf('normalised.ark'))).toBeLessThan(1e-5);
  });

  test.each(['htk', 'npy', 'csv', 'tsv'])('loses no bit through %s', async (format) => {
    const file = temporary();
    await runData('copy-feats', at('feats.ark'), `${format}:${file('each')}`);
    expect(readdirSync(file('each'))).toEqual(plain.map(([key]) => `${key}.${format}`));
    await runData('copy-feats', file('each'), file('back.ark'));
    expect(readFileSync(file('back.ark'))).toEqual(fixture('feats.ark'));
    await runData('copy-feats', file(`each/bob_2.${format}`), file(`one.${format}`));
    expect(readFileSync(file(`one.${format}`))).toEqual(readFileSync(file(`each/bob_2.${format}`)));
  });

  test('keeps a key inside the output folder', async () => {
    const file = temporary();
    writeFileSync(file('in.ark'), await archiveOf([['../up', [[1]]]]));
    await runData('copy-feats', file('in.ark'), `npy:${file('out')}`);
    expect(readdirSync(file(), { recursive: true }).sort()).toEqual(['in.ark', 'out', 'out/.._up.npy']);
  });

  test('leaves nothing behind when it fails', async () => {
    const file = temporary();
    writeFileSync(file('cut.ark'), fixture('feats.ark').subarray(0, 2000));
    for (const output of [`ark,scp:${file('a')},${file('b')}`, `npy:${file('c')}`]) {
      await expect(runData('copy-feats', file('cut.ark'), output)).rejects.toThrow(
        /entry "bob_1".*truncated/,
      );
    }
    await expect(runData('copy-feats', at('feats.ark'), file('d.npy'))).rejects.toThrow(
      /one utterance.*npy:FOLDER/,
    );
    await expect(runData('copy-feats', at('feats.ark'), `npy:${file()}`)).rejects.toThrow(/not empty/);
    await expect(runData('copy-feats', `ark:touch ${file('e')} |`, file('f'))).rejects.toThrow(/never run/);
    await expect(runData('copy-feats', at('feats.ark'), `ark:| tee ${file('g')}`)).rejects.toThrow(
      /never run/,
    );
    expect(readdirSync(file())).toEqual(['cut.ark']);
  });

  test('works in a pipe, as built', () => {
    const args = [join(import.meta.dirname, '../../dist/cli/main.js'), 'copy-feats', 'ark:-', 'ark:-'];
    expect(execFileSync(process.execPath, args, { input: fixture('feats.txt'), stdio: 'pipe' })).toEqual(
      fixture('feats.ark'),
    );
  });
});

describe('get-weighted-egs', () => {
  async function egs(
    options,
    { features = at('feats.ark'), labels = at('soft.ark'), weights = at('weights.ark') } = {},
  ) {
    const file = temporary();
    const result = await runData(
      'get-weighted-egs',
      ...options,
      `ark:${features}`,
      `ark:${labels}`,
      `ark:${weights}`,
      `ark:${file('egs')}`,
    );
    const bytes = readdirSync(file()).length > 0 ? readFileSync(file('egs')) : undefined;
    return { ...result, bytes, examples: bytes && (await egsOf(bytes)) };
  }

  function changed(name, change) {
    const path = temporary()(name);
    writeFileSync(path, change(String(fixture(name))));
    return path;
  }

  test('writes what nnet-get-egs writes', async () => {
    const labels = changed('pdfs.txt', (text) => text.replace(/ann.*\n/g, ''));
    const { bytes, status, log } = await egs(['--left-context=5', '--right-context', '4'], { labels });
    expect([status, bytes]).toEqual([0, fixture('bob.egs')]);
    expect(log).toMatch(
      /ann_1[^]*processed 2 feature files, wrote 59 examples, skipped 0 examples, 2 files had errors/,
    );
  });

  test('selects, repeats and weighs frames, and takes constants from the centre', async () => {
    const options = [
      '--weight-threshold=0.5',
      '--keep-proportion=2',
      '--use-frame-weights=true',
      '--const-feat-dim=2',
      '--left-context=1',
    ];
    const { examples, log } = await egs(options);
    expect(log).toContain('wrote 172 examples, skipped 46 examples, 0 files');
    expect(examples.slice(0, 5).map(({ key }) => key)).toEqual([
      'ann_1-1',
      'ann_1-1',
      'ann_1-2',
      'ann_1-2',
      'ann_1-4',
    ]);
    const { labels, frames, constants } = examples[0].value;
    expect([[...labels.classes], [...labels.weights], [...constants]]).toEqual([
      [1, 2],
      [0.375, 0.125],
      plain[0][1][1].slice(3),
    ]);
    expect(
      distance(
        frames.data,
        plain[0][1].slice(0, 2).flatMap((row) => row.slice(0, 3)),
      ),
    ).toBeLessThan(1e-3);
    expect((await egs(['--use-frame-selection=false'])).examples).toHaveLength(132);
  });

  test('draws a proportion by the seed', async () => {
    const keys = async (seed) =>
      (await egs(['--keep-proportion=0.5', `--srand=${seed}`])).examples.map(({ key }) => key);
    const first = await keys(1);
    expect(Math.abs(first.length - 66)).toBeLessThan(23);
    expect(await keys(1)).toEqual(first);
    expect(await keys(2)).not.toEqual(first);
  });

  test('has Kaldi’s exit statuses', async () => {
    const missing = await egs([], {
      weights: changed('weights.txt', (text) => text.replace(/bob_2.*\n/, '')),
    });
    expect(missing).toMatchObject({
      status: 255,
      bytes: undefined,
      log: expect.stringContaining('No weights for utterance bob_2'),
    });
    const short = await egs([], { labels: changed('pdfs.txt', (text) => text.replace(/\d \n/g, '\n')) });
    expect(short).toMatchObject({
      status: 1,
      examples: [],
      log: expect.stringContaining('4 files had errors'),
    });
  });
});

describe('the data flags', () => {
  async function apply(line, purpose = 'train', files = []) {
    const options = addDataOptions(new Command().exitOverride(), purpose)
      .parse(line.split(' '), { from: 'user' })
      .opts();
    const base = { data: dataSchema.parse({ files }), frontEnd: frontEndSchema.parse({}) };
    const { data, frontEnd } = await applyDataOptions(options, base, purpose, memoryHost());
    return {
      data,
      frontEnd,
      rows: data.files.map(({ path, role, set, stream }) => `${set} ${role} ${stream} ${path}`),
    };
  }

  test('become files and a front end', async () => {
    const { rows, frontEnd } = await apply(
      '--feats scp:a --cv-feats b --labels ark,t:- --stream iv=ark:c --cmvn d --cv-cmvn e --deltas 2',
    );
    expect(rows).toEqual([
      'train features main a',
      'cv features main b',
      'all labels main -',
      'train features iv c',
      'train cmvn main d',
      'cv cmvn main e',
    ]);
    expect(frontEnd).toMatchObject({ cmvn: 'mean', deltas: 2 });
    expect((await apply(`--labels ark:${at('ali.*.gz')}`, 'evaluate')).rows).toEqual([
      `test labels main ${at('ali.1.gz')}`,
    ]);
  });

  test('replace a project’s files of their role, or all of them with new features', async () => {
    const files = ['features', 'labels'].map((role) => ({ path: 'old', role, set: 'train' }));
    expect((await apply('--labels new', 'train', files)).rows).toEqual([
      'train features main old',
      'train labels main new',
    ]);
    expect((await apply('--feats new', 'train', files)).rows).toEqual(['train features main new']);
  });

  test.each([
    ['--feats - --labels ark:-', 'train', /only one flag/],
    ['--feats ark,x:a', 'train', /unknown flag "x"/],
    ['--stream a.ark', 'train', /NAME=SPEC/],
    ['--phones', 'train', /needs --transition-model/],
    ['--norm-vars', 'train', /needs --cmvn/],
    ['--cv-labels a', 'train', /a is for the cv set, and there is none/],
    ['--answer a=b', 'train', /--answer goes with --data/],
  ])('refuse %s for %s', async (line, purpose, message) => {
    await expect(apply(line, purpose)).rejects.toThrow(message);
  });
});
