import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { range } from '../../src/base/lists.ts';
import { dataSchema } from '../../src/data/config.ts';
import { forward } from '../../src/inference/forward.ts';
import { archiveOf, filesOf } from '../data/support.ts';
import { modelFrom } from '../exchange/random-model.ts';
import { exported, hostWith, suiteBackend } from '../exchange/support.ts';
import { runData, temporary } from './data-support.ts';
import { runModel } from './model-support.ts';

const backend = suiteBackend();
const modelOfWidth = (width) =>
  modelFrom([
    ['x', 'features', [], { left: 0, right: 0 }],
    ['wide', 'affine', ['x'], { width }],
    ['out', 'output', ['wide']],
  ]);
const frames = (count) => range(count).map((t) => range(5).map((column) => Math.sin(t + column)));

test('forward hands on a long utterance of 20,000 classes in blocks of a megabyte', async () => {
  const model = modelOfWidth(20_000);
  const host = hostWith({
    x: await archiveOf([
      ['long', frames(500)],
      ['empty', []],
      ['short', frames(3)],
    ]),
  });
  const files = filesOf({ features: 'x' }).map((file) => ({ ...file, set: 'test' }));
  const seen = [];
  const setting = { data: dataSchema.parse({ files }), frontEnd: model.frontEnd };
  await forward(model, 'posterior', setting, host, backend(), async (key, blocks) => {
    let rows = 0;
    for await (const block of blocks) {
      expect(block.first).toBe(rows);
      expect(block.data.byteLength).toBeLessThan(1.2e6);
      expect(block.data.buffer.byteLength).toBeLessThan(1e7);
      rows += block.rows;
    }
    seen.push([key, rows]);
  });
  expect(seen).toEqual([
    ['long', 500],
    ['empty', 0],
    ['short', 3],
  ]);
});

test.each([
  ['ark,t:', ''],
  ['ark:', ''],
  ['', '.htk'],
  ['', '.npy'],
  ['csv:', '/u.csv'],
])('written in blocks, %sOUT%s has the bytes of the whole matrix', async (prefix, ending) => {
  const at = temporary();
  writeFileSync(at('net.nerv'), await exported(modelOfWidth(3), '.nerv'));
  writeFileSync(at('in.ark'), await archiveOf([['u', frames(1100)]]));
  const target = (name) => prefix + at(prefix ? name : name + ending);
  const run = (out) =>
    runModel('forward', at('net.nerv'), at('in.ark'), out, '--backend=wasm', '--threads=1');
  await run(target('blocks'));
  await run(at('plain.ark'));
  await runData('copy-feats', at('plain.ark'), target('whole'));
  expect(readFileSync(at(`blocks${ending}`))).toEqual(readFileSync(at(`whole${ending}`)));
});
