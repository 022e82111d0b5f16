import { expect, test } from 'vitest';
import { logPriors } from '../../src/inference/output.ts';
import { distance, refusalOf } from '../data/support.ts';
import { modelOf, onEachBackend, outputsOf } from '../exchange/support.ts';
import { conformance, shared } from '../support/shared.ts';
import { textMatrices } from './kaldi-support.ts';
import { distanceTo, fineTune, TOLERANCE } from './models-support.ts';
import { disk } from './sources-support.ts';
import { readParameters } from '../exchange/parameters.ts';

const kaldi = (name) => shared('data/kaldi', name);
const TRANSFORM = kaldi('nnet1/transform.nnet');
const MIXED = [TRANSFORM, kaldi('nnet1/mixed.nnet')];
const classCounts = shared('data/fsdd/model/pdf.counts');
const WEIGHTS = { weights: kaldi('train/weights.ark') };

const mapValues = (entries, change) =>
  entries.map(([key, rows]) => [key, rows.map((row) => row.map(change))]);

conformance('Kaldi networks', () => {
  onEachBackend((backend) => {
    const outputs = (model, output) =>
      outputsOf(backend(), model, { output, host: disk, features: kaldi('nnet1/feats.ark') });
    const expectLike = (actual, name) => expect(distance(actual, textMatrices(name))).toBeLessThan(TOLERANCE);

    test.each(['nnet', 'txt'])('nnet1 gives what nnet-forward gives, from the .%s files', async (ending) => {
      const [transform, mixed, extra] = ['transform', 'mixed', 'extra'].map((name) =>
        kaldi(`nnet1/${name}.${ending}`),
      );
      expectLike(await outputs(await modelOf(transform, disk)), 'nnet1/out.transform.txt');
      expectLike(await outputs(await modelOf([transform, extra], disk)), 'nnet1/out.extra.txt');
      const model = await modelOf([transform, mixed], disk, { classCounts });
      expectLike(await outputs(model), 'nnet1/out.post.txt');
      expectLike(await outputs(model, 'loglike'), 'nnet1/out.loglike.txt');
      // Kaldi subtracts the priors from whatever it has. We do so only for log-likelihoods.
      const priors = logPriors(model.classCounts, 136);
      const lessPriors = async (output) =>
        mapValues(await outputs(model, output), (value, i) => value - priors[i]);
      expectLike(await lessPriors('scores'), 'nnet1/out.nosoftmax.txt');
      expectLike(await lessPriors('posterior'), 'nnet1/out.prior_only.txt');
    });

    test.each(['init.mdl', 'init.txt'])('nnet2 gives what nnet-am-compute gives, from %s', async (name) => {
      const model = await modelOf(kaldi(`nnet2/${name}`), disk);
      expectLike(mapValues(await outputs(model), Math.log), 'nnet2/out.logpost.txt');
      // Its own priors were set from these counts.
      const priors = logPriors((await modelOf(MIXED, disk, { classCounts })).classCounts, 136);
      expectLike(
        mapValues(await outputs(model, 'loglike'), (value, i) => value + priors[i]),
        'nnet2/out.logpost.txt',
      );
    });

    test.each([
      ['one_step', { batchSize: 320 }, 5.64389, 0.9375],
      ['plain', {}, 5.37954, 2.1875],
      ['momentum', { update: { momentum: 0.9 } }, 5.44712, 4.375],
      ['l2', { update: { weightDecay: 0.01 } }, 5.36496, 2.1875],
      ['weights', { roles: WEIGHTS }, 5.41931, 2.03125],
      ['all', { update: { momentum: 0.9, weightDecay: 0.01 }, roles: WEIGHTS }, 5.38466, 4.21875],
      // Kaldi's AvgXent: its AvgLoss has the entropy of the targets taken off.
      ['soft', { roles: { labels: kaldi('train/post.soft.ark') } }, 5.3477, 2.1875],
      ['tail', { batchSize: 96 }, 5.56028, 2.43056],
    ])('a pass gives train/%s.nnet', async (name, { update, roles, batchSize = 32 }, loss, accuracy) => {
      const files = { features: kaldi('train/feats.ark'), labels: kaldi('train/post.ark'), ...roles };
      const settings = { update: { rule: 'kaldi', learningRate: 0.01, ...update }, batchSize };
      const { model, epoch } = await fineTune(backend(), MIXED, files, settings);
      expect(await distanceTo(model, [TRANSFORM, kaldi(`train/${name}.nnet`)])).toBeLessThan(TOLERANCE);
      expect(distance([epoch.trainCe, 100 * epoch.trainAccuracy], [loss, accuracy])).toBeLessThan(TOLERANCE);
    });
  });

  test('max-norm is refused by name for training', async () => {
    const { message } = await refusalOf(readParameters([TRANSFORM, kaldi('nnet1/extra.nnet')], disk));
    expect(message).toContain('component 4 <AffineTransform>: max-norm');
  });
});
