import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import {
  createProject,
  evaluate,
  readAlignments,
  readFeatures,
  readModel,
  train,
  UserError,
  writeModel,
} from '../../src/library/index.ts';
import { temporary } from '../cli/data-support.ts';
import { FIXTURES } from '../data/support.ts';
import { MODELS } from '../exchange/fixtures.ts';
import { nervStudio } from '../support/executable.ts';

const demo = (name) => join(import.meta.dirname, '../../public/demo', name);
const small = { feats: [demo('cv/feats.ark')], labels: [demo('cv/phones.ark')], hidden: [8] };

async function all(entries) {
  const found = [];
  for await (const entry of entries) found.push(entry);
  return found;
}

describe('archives', () => {
  test('give matrices that outlast the loop, and labels', async () => {
    const path = temporary();
    writeFileSync(path('feats'), 'a [\n1 2\n3 4 ]\nb [\n5 6 ]\n');
    writeFileSync(path('ali.1.gz'), gzipSync('a 0 1\nb 2\n'));
    expect(await all(readFeatures(`ark,t:${path('feats')}`))).toEqual([
      ['a', { rows: 2, cols: 2, data: Float32Array.of(1, 2, 3, 4) }],
      ['b', { rows: 1, cols: 2, data: Float32Array.of(5, 6) }],
    ]);
    expect(await all(readAlignments(`ark:${path('ali.*.gz')}`))).toEqual([
      ['a', Int32Array.of(0, 1)],
      ['b', Int32Array.of(2)],
    ]);
  });

  test('can be left early, and throw when they are cut short', async () => {
    const entries = readFeatures(demo('cv/feats.ark'));
    await entries.next();
    expect(await entries.return()).toEqual({ done: true, value: undefined });
    const path = temporary();
    writeFileSync(path('cut.ark'), readFileSync(demo('cv/feats.ark')).subarray(0, 50_000));
    await expect(all(readFeatures(path('cut.ark')))).rejects.toThrow(UserError);
  });
});

test('evaluate keeps to the front end of a model of ours, and takes any for a foreign one', async () => {
  const files = { feats: [join(FIXTURES, 'feats.ark')], labels: [join(FIXTURES, 'pdfs.ark')] };
  const options = { ...files, backend: 'wasm', threads: 1 };
  const withCmvn = { ...options, cmvn: [join(FIXTURES, 'cmvn.ark')], utt2spk: [join(FIXTURES, 'utt2spk')] };
  const path = temporary();
  const foreign = await readModel(join(MODELS, 'nnet2.mdl'));
  const plain = await evaluate(foreign, { ...options, lm: undefined });
  expect((await evaluate(foreign, withCmvn)).crossEntropy).not.toBe(plain.crossEntropy);
  await writeModel(path('own.nerv'), foreign);
  const own = await readModel(path('own.nerv'));
  await expect(evaluate(own, withCmvn)).rejects.toThrow('(frontEnd.cmvn) is not as it was');
});

describe('train', () => {
  test('gives the weights that the command line does, which a file keeps', async () => {
    const path = temporary();
    const project = await createProject(small);
    project.schedule.epochs = 2;
    writeFileSync(path('project.json'), JSON.stringify(project));
    await nervStudio(['train', path('project.json'), '--out', path('run'), '--backend', 'wasm']);
    const { model, epochs } = await train(project, { backend: 'wasm' });
    expect(epochs.map(({ epoch }) => epoch)).toEqual([1, 2]);
    expect((await readModel(path('run'))).parameters).toEqual(model.parameters);
    await writeModel(path('m.safetensors'), model);
    expect(await readModel(path('m.safetensors'))).toEqual(model);
  });

  test('ends at a signal, and refuses a bad setting by name', async () => {
    const project = await createProject(small);
    const abort = new AbortController();
    const onEvent = ({ kind }) => kind === 'epoch' && abort.abort();
    expect((await train(project, { backend: 'wasm', signal: abort.signal, onEvent })).epochs).toHaveLength(1);
    await expect(train({ ...project, seed: -1 })).rejects.toThrow(/seed/);
    await expect(train(project, { threads: 0 })).rejects.toThrow(/threads/);
    await expect(train(project, { backend: 'gpu' })).rejects.toThrow(/backend/);
    await expect(createProject({ preset: 'acurate' })).rejects.toThrow(/preset/);
    await expect(createProject({ feats: 'feats.ark' })).rejects.toThrow(/feats/);
  });
});
