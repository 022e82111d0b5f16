import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { range } from '../../src/base/lists.ts';
import { temporary } from '../cli/data-support.ts';
import { runModel } from '../cli/model-support.ts';
import { distance, FIXTURES, matricesOf, memoryHost } from '../data/support.ts';
import { ALONG_TIME, randomModel } from '../exchange/random-model.ts';
import { exported, modelOf, outputsOf, suiteBackend } from '../exchange/support.ts';
import { kaldi, withKaldi } from '../support/kaldi.ts';
import { conformance, shared } from '../support/shared.ts';
import { disk } from './sources-support.ts';

const nnetForward = (...args) =>
  matricesOf('x', memoryHost({ x: kaldi('nnet-forward', '--apply-log', ...args, 'ark:-') }));

withKaldi('Real nnet-forward', () => {
  const backend = suiteBackend();

  test.each(range(24))('gives the log-likelihoods of random graph %i from our export', async (seed) => {
    const model = randomModel(seed, ['log']);
    const file = temporary();
    writeFileSync(file('nnet'), await exported(model, seed % 2 ? '.nnet' : '.nnet.txt'));
    writeFileSync(file('counts'), await exported(model, '.counts'));
    const theirs = await nnetForward(
      `--class-frame-counts=${file('counts')}`,
      file('nnet'),
      `ark:${join(FIXTURES, 'feats.ark')}`,
    );
    expect(distance(await outputsOf(backend(), model, { output: 'loglike' }), theirs)).toBeLessThan(1e-4);
  });

  test.each([...Object.keys(ALONG_TIME), 'lstm.nnet', 'stacked.nnet'])(
    'gives the output of %s from our export',
    async (name) => {
      const model = ALONG_TIME[name] ?? (await modelOf(name));
      const file = temporary();
      for (const ending of ['.nnet', '.nnet.txt']) {
        writeFileSync(file('nnet'), await exported(model, ending));
        const x = kaldi('nnet-forward', file('nnet'), `ark:${join(FIXTURES, 'feats.ark')}`, 'ark:-');
        expect(
          distance(await outputsOf(backend(), model), await matricesOf('x', memoryHost({ x }))),
        ).toBeLessThan(1e-5);
      }
    },
  );

  conformance('on the spoken digits', () => {
    test("agrees on Kaldi's own network, and our log-likelihoods decode with a WER of 1 % or less", async () => {
      const fsdd = (name) => shared('data/fsdd', name);
      const file = temporary();
      const args = [
        `--feature-transform=${fsdd('baseline/transform.nnet')}`,
        `--class-frame-counts=${fsdd('model/pdf.counts')}`,
        fsdd('baseline/final.nnet'),
        `ark:${fsdd('test/feats.ark')}`,
      ];
      await runModel('forward', '--backend=wasm', ...args, file('ours'));
      expect(distance(await matricesOf(file('ours'), disk), await nnetForward(...args))).toBeLessThan(1e-4);
      const [, rate] = /%WER ([\d.]+)/.exec(kaldi('bash', fsdd('score.sh'), file('ours')));
      expect(Number(rate)).toBeLessThanOrEqual(1);
    });
  });
});
