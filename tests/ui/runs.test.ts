import { deflateSync } from 'node:zlib';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { range } from '../../src/base/lists.ts';
import { defaultProject } from '../../src/train/presets.ts';
import { readLink, writeLink } from '../../src/ui/project/link.ts';
import { curvesCsv, epochsCsv } from '../../src/ui/runs/csv.ts';
import { differences, settingsOf } from '../../src/ui/runs/settings.ts';
import { planSweep, sweepable } from '../../src/ui/runs/sweep-plan.ts';
import { bestEpoch, passedBest, upToEpoch } from '../../src/worker/runs/record.ts';
import { runWith } from '../support/runs.ts';

const project = defaultProject();
const settingAt = (key) => settingsOf(project).find((setting) => setting.key === key);
const changed = (key, value) => settingAt(key).put(project, value);

describe('the best epoch', () => {
  it.each([
    [[3, 1, 2], 2, 2],
    [[3, 2, 1], 3, undefined],
    [[3, 2, -1], 2, undefined],
    [[], undefined, undefined],
  ])('of %j is %s', (losses, best, passed) => {
    expect([bestEpoch(runWith(losses))?.epoch, passedBest(runWith(losses))]).toEqual([best, passed]);
  });

  it('can be cut out as a run that ended there', () => {
    const { curves, epochs } = runWith([3, 1]);
    expect(upToEpoch(runWith([3, 1, 2]), 2)).toMatchObject({ curves, epochs });
  });
});

describe('comparing runs', () => {
  it('names what differs, and nothing else', () => {
    const runs = [project, changed('graph.affine0.width', 9), { ...changed('seed', 5), name: 'Other' }];
    expect(differences(runs.map((one) => runWith([], { project: one })))).toEqual([
      { key: 'seed', title: 'Seed', values: ['1', '1', '5'] },
      { key: 'graph.affine0.width', title: 'affine0: Width', values: ['256', '9', '256'] },
    ]);
  });

  it.each(['=SUM(A1)', '+1', '-1+2', '@x', ' =1', '=1\n+2'])(
    'keeps the name %j text in a spreadsheet',
    (name) => {
      const { data } = Papa.parse(epochsCsv([runWith([2], { name })]), { header: true });
      expect(data[0]).toMatchObject({ run: `'${name}`, cvCe: '2' });
    },
  );

  it('writes every point of the curves', () => {
    expect(curvesCsv([runWith([2], { name: 'é, "a"' })])).toBe(
      '\ufeffrun,position,trainCe,trainAccuracy,cvCe,cvAccuracy\r\n"é, ""a""",1,3,0.25,2,0.5\r\n',
    );
  });
});

describe('a sweep', () => {
  const plan = (axes) =>
    planSweep(
      project,
      Object.entries(axes).map(([key, text]) => ({ setting: settingAt(key), text })),
    );

  it('has every combination', () => {
    const runs = plan({ 'graph.affine0.width': '8 16', 'update.rule': '', seed: '1 2' });
    expect(runs.map(({ name }) => name)).toEqual(
      [8, 16].flatMap((width) => [1, 2].map((seed) => `affine0: Width ${width}, Seed ${seed}`)),
    );
    expect(runs[3].project).toEqual({ ...changed('graph.affine0.width', 16), seed: 2 });
  });

  it.each(['0.1 2', '0.1,2', ' .1 ;\t2; ', '1E-1, 2, 2.0'])('reads %j as two values', (text) => {
    expect(plan({ 'update.learningRate': text }).map((run) => run.project.update.learningRate)).toEqual([
      0.1, 2,
    ]);
  });

  it.each([
    ['0,5', /comma between digits/],
    ['0,1 0,2', /comma between digits/],
    ['1,024', /comma between digits/],
    ['fast', /Learning rate cannot be “fast”/],
    [range(201).join(' '), /200 runs at most/],
  ])('refuses what is unclear or not allowed (%#)', (text, message) => {
    expect(() => plan({ 'update.learningRate': text })).toThrow(message);
  });

  it('offers nothing that changes the data', () => {
    expect(sweepable(project).map(({ key }) => key)).toEqual(
      expect.arrayContaining(['update.rule', 'batching.batchSize', 'graph.affine0.width']),
    );
    expect(sweepable(project).filter(({ key }) => /^(data|frontEnd)/.test(key))).toEqual([]);
  });
});

describe('a link', () => {
  const packed = (text) => deflateSync(text).toString('base64url');

  it('brings back all but the files', async () => {
    const own = changed('update.learningRate', 0.125);
    const files = [{ path: '1/private.ark', role: 'features', set: 'train', stream: 'main' }];
    const withFiles = {
      ...own,
      data: { ...own.data, files },
      start: { ...own.start, files: ['1/private.nerv'] },
    };
    expect(await writeLink(withFiles)).toBe(await writeLink(own));
    expect(await readLink(await writeLink(withFiles))).toEqual(own);
  });

  it.each([
    ['not base64!', /damaged/],
    [packed(JSON.stringify(project) + ' '.repeat(5e6)), /over 4 MB/],
    [packed('{"version": 99}'), /newer Nerv Studio/],
  ])('is refused if it is damaged, too large or too new (%#)', async (text, message) => {
    await expect(readLink(text)).rejects.toThrow(message);
  });
});
