// tsx bench/data.ts copy    a 1 GB compressed archive through the built copy-feats, and Kaldi's if it is on the PATH
// tsx bench/data.ts scale   time and peak memory of the check and one epoch's fills, on 5 GB in 500,000 utterances
// A second argument sets the number of utterances.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createNodeHost } from '../src/cli/host.ts';
import { batchingSchema, dataSchema, frontEndSchema } from '../src/data/config.ts';
import { openDataset } from '../src/data/dataset.ts';
import { timeProgram } from './time-program.ts';

function copy(folder: string): void {
  const command = ['copy-feats', `ark:${join(folder, 'features.ark')}`, 'ark:/dev/null'];
  for (let round = 0; round < 2; round++) {
    timeProgram(
      'nerv-studio',
      process.execPath,
      join(import.meta.dirname, '../dist/cli/main.js'),
      ...command,
    );
    timeProgram('Kaldi', ...command);
  }
}

async function scale(folder: string): Promise<void> {
  let before = process.cpuUsage();
  const report = (what: string, frames: number): void => {
    const { user, system } = process.cpuUsage(before);
    const cost = `${((user + system) / 1e6).toFixed(1)} s of processor, ${((user + system) / frames).toFixed(2)} µs a frame`;
    console.log(
      `${what}: ${frames} frames, ${cost}; peak memory so far ${process.resourceUsage().maxRSS >> 10} MB`,
    );
    before = process.cpuUsage();
  };
  const files = (['features', 'labels'] as const).map((role) => ({
    path: join(folder, `${role}.ark`),
    role,
    set: 'train',
  }));
  const data = dataSchema.parse({ files, validation: { splitBy: 'none' } });
  const dataset = await openDataset(data, frontEndSchema.parse({}), createNodeHost());
  report('index and check', dataset.train.frames);
  const buffer = dataset.train.buffer({
    ...batchingSchema.parse({}),
    context: { left: 5, right: 5 },
    seed: 1,
  });
  let frames = 0;
  for await (const fill of buffer.fills(0)) frames += fill.count;
  report('one shuffled pass', frames);
  await dataset.close();
}

const [mode, utterances = mode === 'scale' ? '500000' : '100000'] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), 'nerv-bench-'));
try {
  execFileSync(process.execPath, [
    '--import',
    'tsx',
    join(import.meta.dirname, 'data-corpus.ts'),
    folder,
    utterances,
  ]);
  console.log(
    `${utterances} utterances, ${(statSync(join(folder, 'features.ark')).size / 1e9).toFixed(2)} GB`,
  );
  await (mode === 'scale' ? scale : copy)(folder);
} finally {
  rmSync(folder, { recursive: true });
}
