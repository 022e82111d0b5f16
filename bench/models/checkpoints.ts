import { open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sum } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { formatBytes } from '../../src/base/units.ts';
import { CheckpointFiles } from '../../src/cli/train/checkpoint-files.ts';
import { bytesOf } from '../../src/formats/byte-reader.ts';
import { openCheckpoint, writeCheckpoint } from '../../src/formats/checkpoint.ts';
import { printTable } from '../report.ts';
import { TWO_SIZES } from './network.ts';
import type { Trial } from './trial.ts';

/** In the middle of an epoch under AdamW: the weights, those last accepted, and two running means. */
const COPIES = 4;

export async function checkpoints({ folder }: Trial): Promise<void> {
  const rows: string[][] = [];
  for (const widths of TWO_SIZES) rows.push(await rowOf(folder, widths));
  printTable(
    'Checkpoints',
    'Seconds to write one to the disk, and to check and read it, each beside the same bytes with no checksum.',
    ['net', 'size', 'write', 'plain write', 'read', 'plain read'],
    rows,
  );
}

async function rowOf(folder: string, widths: readonly number[]): Promise<string[]> {
  const weights = widths.slice(1).map((outputs, i) => new Float32Array(widths[i] * outputs));
  for (const values of weights) new Random(1, 'weights').fillUniform(values, -0.1, 0.1);
  const blocks = Array.from({ length: COPIES }, () => weights).flat();
  const store = new CheckpointFiles(join(folder, 'checkpoint'));
  const plain = join(folder, 'plain');
  const row = [
    widths.join('-'),
    formatBytes(sum(blocks.map(({ byteLength }) => byteLength))),
    await timed(() => store.write((sink) => writeCheckpoint(sink, {}, blocks))),
    await timed(() => writePlainly(plain, blocks)),
    await timed(async () => {
      let count = 0;
      for await (const _ of (await openCheckpoint((await store.list())[0]))!.blocks()) count++;
      if (count !== blocks.length) throw new Error(`${count} of ${blocks.length} blocks came back`);
    }),
    await timed(() => readFile(plain)),
  ];
  await store.remove();
  return row;
}

async function writePlainly(path: string, blocks: readonly Float32Array[]): Promise<void> {
  const file = await open(path, 'w');
  for (const block of blocks) await file.writeFile(bytesOf(block));
  await file.sync();
  await file.close();
}

async function timed(job: () => Promise<unknown>): Promise<string> {
  const start = performance.now();
  await job();
  return ((performance.now() - start) / 1000).toFixed(2);
}
