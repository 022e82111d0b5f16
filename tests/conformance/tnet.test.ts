import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { frontEndSchema } from '../../src/data/config.ts';
import { distance } from '../data/support.ts';
import { exported, modelOf, onEachBackend, outputsOf, reopen } from '../exchange/support.ts';
import { conformance, shared } from '../support/shared.ts';
import { distanceTo, fineTune, TOLERANCE } from './models-support.ts';
import { configOf, disk } from './sources-support.ts';

const tnet = (name) => shared('data/tnet', name);
const corpus = (name) => shared('data/htk/corpus', name);
const TRANSFORM = tnet('train/transform.nnet');
const PLP = shared('data/htk/features/plp_0.htk');
const withDeltas = async () => frontEndSchema.parse(await configOf(corpus('plp_0_d_a.conf')));

/** TFeaCat's output, taken from its bytes with no reader of ours. */
function htkRows(name) {
  const bytes = readFileSync(tnet(name));
  const width = bytes.readInt16BE(8) / 4;
  const row = (_, t) => Array.from({ length: width }, (_, i) => bytes.readFloatBE(12 + 4 * (t * width + i)));
  return Array.from({ length: bytes.readInt32BE(0) }, row);
}

conformance('TNet networks', () => {
  onEachBackend((backend) => {
    test.each([
      ['forward/transformed.htk', [TRANSFORM], PLP, true],
      ['forward/first_init.htk', [TRANSFORM, tnet('train/first_init.nnet')], PLP, true],
      ['forward/inner_init.htk', [TRANSFORM, tnet('train/inner_init.nnet')], PLP, true],
      ['forward/misc.htk', [tnet('forward/misc.nnet')], PLP, false],
      ['example/040.transformed.htk', [tnet('example/Hamm_dct_norm')], tnet('example/040.fea'), false],
    ])('%s, also after an export to TNet', async (expected, paths, features, deltas) => {
      const frontEnd = deltas ? await withDeltas() : undefined;
      const model = await modelOf(paths, disk);
      for (const each of [model, await reopen(await exported(model, '.tnet'))]) {
        const [[, rows]] = await outputsOf(backend(), each, { host: disk, features, frontEnd });
        expect(distance(rows, htkRows(expected))).toBeLessThan(TOLERANCE);
      }
    });

    test.each([
      ['first_init', 'first_final_1thread', 5378.8, 63],
      ['inner_init', 'inner_final_corrected', 5307.97, 59],
    ])('a pass from %s gives %s', async (start, final, crossEntropy, correct) => {
      const roles = {
        features: corpus('train.scp'),
        labels: corpus('ref.mlf'),
        'all class-names': corpus('dict'),
      };
      const update = { rule: 'tnet', learningRate: 0.008, weightDecay: 0.001 };
      const settings = { frontEnd: await withDeltas(), update, batchSize: 64 };
      const { model, epoch } = await fineTune(
        backend(),
        [TRANSFORM, tnet(`train/${start}.nnet`)],
        roles,
        settings,
      );
      expect(await distanceTo(model, [TRANSFORM, tnet(`train/${final}.nnet`)])).toBeLessThan(TOLERANCE);
      expect(Math.abs(epoch.trainCe - crossEntropy / 1280)).toBeLessThan(TOLERANCE);
      expect([epoch.frames, epoch.trainAccuracy * 1280]).toEqual([1280, expect.closeTo(correct)]);
    });
  });
});
