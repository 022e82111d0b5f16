import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { projectOfNervRecipe } from '../../src/cli/train/nerv-recipe.ts';
import { edited, filesWith, FLAT, FUNCTIONS, random, runBuilt } from '../recipes/support.ts';
import { runData, temporary } from './data-support.ts';
import { runModel } from './model-support.ts';

describe('data flags take the place of a recipe’s files', () => {
  const TWO_LISTS = edited(FUNCTIONS, 'cv_scp = "/export/lab/train.scp"', 'cv_scp = "cv.scp"');
  const MINE = {
    'my.scp': 'a.plp\n',
    'my.mlf': '#!MLF!#\n',
    'my.ark': 'a 1 2 3\n',
    [random('cv.scp')]: 'a.plp\n',
  };

  async function rowsWith(options, text = TWO_LISTS) {
    const files = filesWith({ ...MINE, [random('r.lua')]: text });
    const { data } = await projectOfNervRecipe(random('r.lua'), options, files, (project) => project);
    return data.files
      .map(({ set, stream, path }) => `${set} ${stream} ${path.replace(random('/'), '')}`)
      .sort()
      .join(', ');
  }

  test.each([
    [
      { feats: ['my.scp'] },
      'all main dict, all main ref.mlf, cv main cv.scp, cv static cv.scp, train main my.scp, train static my.scp',
    ],
    [
      { labels: ['my.mlf'] },
      'all main dict, all main my.mlf, cv main cv.scp, cv static cv.scp, train main train.scp, train static train.scp',
    ],
    [
      { feats: ['my.scp'], labels: ['my.mlf'] },
      'all main dict, train main my.mlf, train main my.scp, train static my.scp',
    ],
    [
      { cvFeats: ['my.scp'], cvLabels: ['my.mlf'] },
      'all main dict, cv main my.mlf, cv main my.scp, cv static my.scp, train main ref.mlf, train main train.scp, train static train.scp',
    ],
  ])('%j', async (options, rows) => expect(await rowsWith(options)).toBe(rows));

  test('a missing dictionary or config matters only to HTK files', async () => {
    const text = edited(FLAT, '"dict"', '"/a/states"', '"plp_0_d_a.conf"', '"/a/plp.conf"');
    await expect(rowsWith({ feats: ['my.scp'], labels: ['my.mlf'] }, text)).rejects.toThrow(
      /line 54: \/a\/states \(--class-names\)\n.*line 53: \/a\/plp.conf \(--feature-config\)/,
    );
    expect(await rowsWith({ feats: ['my.ark'], labels: ['my.ark'] }, text)).toBe(
      'train main my.ark, train main my.ark',
    );
  });
});

test('train draws missing parameters only when told to, and leaves a recipe that trains on', () => {
  const at = temporary();
  writeFileSync(at('mine.lua'), edited(FLAT, '"init.nerv"', '"/far/away.nerv"'));
  const train = (...args) => runBuilt('train', '--backend', 'wasm', '--epochs', '1', ...args);
  const args = [at('mine.lua'), '--data', random(), '--out', at('run')];
  expect(train(...args)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('line 6: /far/away.nerv (--initialise-missing'),
  });
  expect(existsSync(at('run'))).toBe(false);

  expect(train(...args, '--initialise-missing')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/frames: +640/),
  });
  expect(train(at('run/recipe.lua'), '--out', at('next'))).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/frames: +512/),
  });

  const relu = train(
    'accurate',
    '--hidden',
    '8',
    '--feats',
    random('train.scp'),
    '--labels',
    random('ref.mlf'),
    '--out',
    at('run'),
    '--overwrite',
  );
  expect(relu.stderr).toContain('NERV lacks ReLU');
  expect(readdirSync(at('run')).filter((name) => name.startsWith('recipe'))).toEqual([]);
});

test("an archive takes the place of a recipe's HTK list, and of its config", async () => {
  const at = temporary();
  await runData(
    'copy-feats',
    random('train.scp'),
    at('in.ark'),
    '--feature-config',
    random('plp_0_d_a.conf'),
  );
  const data = ['--feats', at('in.ark'), '--labels', random('ref.mlf')];
  const { out } = await runModel('train', random('train.lua'), ...data, '--out', at('run'), '--backend=wasm');
  expect(out).toMatch(/frames: +640/);
});

test('convert shows the graph that it proposes, and a recipe replaces no file but its own', async () => {
  const at = temporary();
  const convert = (...args) =>
    runModel('convert', random('final.nerv'), at('net.lua'), '--context', '2', ...args);
  await expect(convert()).rejects.toThrow(/Window: window0[^]*--accept-graph/);
  writeFileSync(at('net.conf'), 'mine');
  await expect(convert('--accept-graph')).rejects.toThrow('net.conf, which is there already');
  expect([readdirSync(at()), readFileSync(at('net.conf'), 'utf8')]).toEqual([['net.conf'], 'mine']);
});

test('a recipe with a checkpoint is a model, and is written again over its own files', async () => {
  const at = temporary();
  const convert = () =>
    runModel('convert', random('train.lua'), at('net.lua'), '--params', random('final.nerv'));
  await convert();
  await convert();
  const forward = (out, ...args) =>
    runModel('forward', ...args, random('train.scp'), `ark,t:${at(out)}`, '--backend', 'wasm');
  await forward('a', at('net.lua'));
  await forward(
    'b',
    random('final.nerv'),
    '--accept-graph',
    '--context',
    '2',
    '--feature-config',
    random('plp_0_d_a.conf'),
  );
  await forward('start', random('train.lua'));
  // A recipe's HTK settings do not keep it from features of another format.
  writeFileSync(at('in.ark'), `u [ ${Array(12).fill(0.5).join(' ')} ]\n`);
  expect((await runModel('forward', at('net.lua'), at('in.ark'), at('c'), '--backend=wasm')).log).toContain(
    'Wrote posterior',
  );
  const [a, b, start] = ['a', 'b', 'start'].map((name) => readFileSync(at(name), 'utf8'));
  expect([a === b, a === start]).toEqual([true, false]);
});
