import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { memorySource } from '../../src/base/bytes.ts';
import { defaultProject } from '../../src/train/presets.ts';
import { readProjectFile, writeProjectFile } from '../../src/worker/projects/file.ts';
import { randomModel } from '../exchange/random-model.ts';
import { damagedCopies, expectClean } from '../support/damage.ts';
import { runWith } from '../support/runs.ts';

const records = [
  runWith([3, 1, 2], { name: '../é', marks: [{ position: 1, learningRate: 0.5 }] }),
  runWith([1], { name: 'B' }),
];
const models = [{ model: randomModel(1), best: randomModel(2) }, { model: randomModel(3) }];
const contents = { project: defaultProject(), intake: { any: 'thing' }, current: records[1].id };

async function written(wanted = contents) {
  const blocks = [];
  const sink = { write: async (bytes) => void blocks.push(Buffer.from(bytes)) };
  await writeProjectFile(
    sink,
    wanted,
    records,
    async (id, part) => models[records.findIndex((run) => run.id === id)][part],
  );
  return Buffer.concat(blocks);
}

async function read(bytes) {
  const runs = [];
  const keep = async (record, parts) => void runs.push({ record, ...parts });
  return { ...(await readProjectFile(memorySource('p.zip', bytes), 'new', keep)), runs };
}

async function withMember(path, change) {
  const members = unzipSync(await written());
  return zipSync({
    ...members,
    [path]: strToU8(JSON.stringify(change(JSON.parse(strFromU8(members[path]))))),
  });
}

describe('a project file', () => {
  it('brings back the project, each run and each model, under new ids', async () => {
    const { runs, ...rest } = await read(await written());
    expect(rest).toEqual({ ...contents, current: 'new/2' });
    expect(runs.map(({ record }) => record)).toEqual(
      records.map((run, i) => ({ ...run, id: `new/${i + 1}` })),
    );
    expect(runs.map(({ model, best }) => [model.parameters, best?.parameters])).toEqual(
      models.map(({ model, best }) => [model.parameters, best?.parameters]),
    );
  });

  it('brings back words and clips, whose folders any file system takes', async () => {
    const labels = [
      '../up',
      'CON',
      'nul.txt',
      'dot.',
      '.hidden',
      'a/b\\c:*?',
      '__MACOSX',
      'いいえ',
      'hey you',
    ];
    const clips = labels.map((label, i) => ({ id: i + 1, label, sound: new Blob([label]) }));
    const bytes = await written({ ...contents, words: ['unsaid'], clips });
    const folders = Object.keys(unzipSync(bytes)).flatMap(
      (path) => /^clips\/(.*)\/clip\d\.wav$/.exec(path)?.[1] ?? [],
    );
    expect(folders).toEqual([
      '_._up',
      '_CON',
      '_nul.txt',
      'dot_',
      '_hidden',
      'a_b_c___',
      '___MACOSX',
      'いいえ',
      'hey you',
    ]);
    const opened = await read(bytes);
    expect(opened).toMatchObject({ words: ['unsaid'], clips: clips.map(({ id, label }) => ({ id, label })) });
    expect(await Promise.all(opened.clips.map(({ sound }) => sound.text()))).toEqual(labels);
  });

  it('may be unpacked and packed again in a folder', async () => {
    expect(await read(zipSync({ 'my project': unzipSync(await written()) }))).toEqual(
      await read(await written()),
    );
  });

  it('of the first format still opens', async () => {
    const { project, runs } = await read(
      readFileSync(new URL('../fixtures/projects/v1.nerv-studio.zip', import.meta.url)),
    );
    expect(project.name).toBe('Demo');
    for (const { version, data } of [project, runs[0].record.project])
      expect([version, data.validation.format1]).toEqual([2, true]);
    expect(runs.map(({ record, model }) => [record.name, record.epochs.length, model.classes.count])).toEqual(
      [['Run 1', 2, 39]],
    );
  });

  it.each([
    ['studio.json', (old) => ({ ...old, version: 2 }), /p.zip is from a newer Nerv Studio/],
    ['studio.json', (old) => ({ ...old, runs: 3 }), /lacks runs\/3\/run.json/],
    ['studio.json', (old) => ({ ...old, runs: 1e9 }), /runs: Too big/],
    ['project.json', (old) => ({ ...old, graph: 1 }), /p.zip\/project.json: graph/],
    [
      'runs/2/run.json',
      (old) => ({ ...old, curves: { ...old.curves, cvCe: [] } }),
      /columns differ in length/,
    ],
  ])('with a bad %s is refused (%#)', async (path, change, message) => {
    await expect(read(await withMember(path, change))).rejects.toThrow(message);
  });

  it('is refused by the size that it claims, before anything is unpacked', async () => {
    const bytes = await written();
    bytes.writeUInt32LE(3e8, bytes.indexOf('PK\x01\x02') + 24);
    await expect(read(bytes)).rejects.toThrow(/more than 250 MB in studio.json/);
  });

  it('is told from other files', async () => {
    for (const bytes of [zipSync({ 'feats.ark': strToU8('x') }), strToU8('text'), new Uint8Array()])
      await expect(read(bytes)).rejects.toThrow(/not a project file/);
  });

  it('that is damaged gives a message, or opens', async () => {
    const property = fc.asyncProperty(damagedCopies(await written()), (bytes) =>
      read(bytes).then(() => {}, expectClean),
    );
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
