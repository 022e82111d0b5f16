import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { importModel } from '../../src/exchange/models.ts';
import { importRecipe } from '../../src/exchange/recipe/import.ts';
import { parametersOf, resolveNetwork } from '../../src/network/analyse.ts';
import { temporary } from '../cli/data-support.ts';
import { outputsOf, suiteBackend } from '../exchange/support.ts';
import { distanceFrom, filesWith, runBuilt, trainRecipe } from '../recipes/support.ts';
import { BACKENDS } from '../support/backends.ts';
import { conformance, shared } from '../support/shared.ts';
import { readParameters } from '../exchange/parameters.ts';

const nerv = (name) => shared('data/nerv', name);

/** How the function-style recipes were run for the reference files. */
const ONE_PASS = [
  'batching.batchSize=64',
  'batching.bufferSize=500',
  'batching.shuffleFrames=false',
  'schedule.epochs=1',
];

const TOLERANCE = 2e-5;

/** NERV's totals over its 1,280 frames. */
const RUNS = [
  { run: 'flat', recipe: 'flat', settings: [], crossEntropy: 5396.5065, correct: 32 },
  { run: 'stack', recipe: 'stack', settings: ONE_PASS, crossEntropy: 5396.5065, correct: 32 },
  {
    run: 'stack_wcost',
    recipe: 'stack',
    settings: [...ONE_PASS, 'update.weightDecay=0.05'],
    crossEntropy: 5336.0603,
    correct: 31,
  },
  {
    run: 'branch',
    recipe: 'branch',
    settings: ONE_PASS,
    crossEntropy: 5391.0573,
    correct: 45,
    mse: 1664.0178,
  },
];

conformance('NERV’s recipes', () => {
  describe.each(BACKENDS)('on $name', ({ name, create }) => {
    test.each(RUNS)(
      '$run ends where NERV did',
      async ({ run, recipe, settings, crossEntropy, correct, mse = 0 }) => {
        const { model, epochs } = await trainRecipe(nerv(`train/${recipe}.lua`), create, settings);
        expect(await distanceFrom(nerv(`train/${run}_final.nerv`), model.parameters)).toBeLessThan(TOLERANCE);
        expect(epochs).toMatchObject([{ frames: 1280, trainAccuracy: correct / 1280 }]);
        expect(Math.abs(epochs[0].trainCe - crossEntropy / 1280)).toBeLessThan(TOLERANCE);
        expect(Math.abs((epochs[0].otherLosses?.mse ?? 0) - mse / 1280)).toBeLessThan(TOLERANCE);
      },
    );

    test('branch does from the command line too, and prints NERV’s totals', async () => {
      const at = temporary();
      const settings = ONE_PASS.flatMap((setting) => ['--set', setting]);
      const { stdout, status } = runBuilt(
        'train',
        nerv('train/branch.lua'),
        '--out',
        at(),
        '--backend',
        name,
        ...settings,
      );
      expect(status).toBe(0);
      expect(stdout).toMatch(/cross entropy: +5391\.05\d+\ncorrect: +45\nframes: +1280\n/);
      const parameters = await readParameters([at('final.nerv')], filesWith());
      expect(await distanceFrom(nerv('train/branch_final.nerv'), parameters)).toBeLessThan(TOLERANCE);
    });

    test('random ends where NERV did', async () => {
      const { model } = await trainRecipe(nerv('random/train.lua'), create);
      expect(await distanceFrom(nerv('random/final.nerv'), model.parameters)).toBeLessThan(TOLERANCE);
    });
  });

  const backend = suiteBackend();
  test('the graph proposed for stack_final.nerv gives NERV’s posteriors', async () => {
    const host = filesWith();
    const { model } = await importModel(
      [nerv('train/transform.nerv'), nerv('train/stack_final.nerv')],
      host,
      { acceptGraph: true },
    );
    const frontEnd = {
      ...model.frontEnd,
      htk: { targetKind: 'PLP_0_D_A', deltaWindow: 2, accWindow: 2, thirdWindow: 2 },
    };
    const [[, rows]] = await outputsOf(backend(), model, {
      host,
      frontEnd,
      features: shared('data/htk/corpus/train.scp'),
    });
    const expected = readFileSync(nerv('train/stack_posteriors.txt'), 'utf8').trim().split(/\s+/).map(Number);
    const found = rows.slice(0, 8).flat();
    expect(found.length).toBe(expected.length);
    expect(Math.max(...found.map((value, i) => Math.abs(value - expected[i])))).toBeLessThan(1e-6);
  });

  test('the Switchboard recipe imports unchanged', async () => {
    const { project, shape, notes, missing } = await importRecipe(
      shared('reference/swb_train.lua'),
      [],
      filesWith(),
    );
    const network = resolveNetwork(project.graph, shape);
    const trained = parametersOf(network).filter(({ role }) => role !== 'constant');
    expect(trained.reduce((sum, { rows, cols }) => sum + rows * cols, 0)).toBe(
      430 * 2048 + 6 * 2049 * 2048 + 2049 * 3001,
    );
    expect(network.slice(0, 5).map(({ layer }) => layer.id)).toEqual([
      'main_scp',
      'blayer1',
      'wlayer1',
      'blayer2',
      'wlayer2',
    ]);
    expect(shape).toEqual({ streams: [{ name: 'main', width: 39 }], classes: 3001 });
    expect(project).toMatchObject({
      update: { learningRate: 0.8, momentum: 0.9, weightDecay: 1e-6 },
      batching: { batchSize: 256, bufferSize: 81_920, shuffleFrames: true },
    });
    expect(notes).toEqual([]);
    expect(missing.map(({ path }) => path.split('/').at(-1))).toEqual([
      'converted.nerv',
      'global_transf.nerv',
      'train_bp.scp',
      'ref.mlf',
      'dict',
      'plp_0_d_a.conf',
    ]);
  });
});
