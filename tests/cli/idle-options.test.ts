import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FIXTURES } from '../data/support.ts';
import { MODELS } from '../exchange/fixtures.ts';
import { chunkFile } from '../recipes/support.ts';
import { runData, temporary } from './data-support.ts';
import { runModel } from './model-support.ts';

const NAMES = {
  FEATS: join(FIXTURES, 'feats.ark'),
  LABELS: join(FIXTURES, 'pdfs.ark'),
  WEIGHTS: join(FIXTURES, 'weights.ark'),
  SPEAKERS: join(FIXTURES, 'utt2spk'),
  NET: join(MODELS, 'nnet2.mdl'),
  COUNTS: join(MODELS, 'counts.txt'),
  RUN: join(import.meta.dirname, '../fixtures/run-v1'),
};

/** What a command line is refused with. `@` is a folder, in which it must write nothing. */
async function refusalOf(line) {
  const [at, elsewhere] = [temporary(), temporary()];
  const names = { ...NAMES, STRAY: elsewhere('stray.nerv') };
  writeFileSync(names.STRAY, await chunkFile(['other', 'Bias', 1, 2]));
  const args = line.split(' ').map((word) => names[word] ?? word.replaceAll('@', at()));
  const run = /^(copy-feats|get-weighted|combine)/.test(line) ? runData : runModel;
  const { status, log } = await run(...args).catch(({ message }) => ({ status: 1, log: message }));
  expect([status > 0, readdirSync(at())]).toEqual([true, []]);
  return log;
}

test.each([
  ['forward NET FEATS ctm:@/x', 'ctm: is no format'],
  ['forward NET FEATS @/x.TextGrid', '.textgrid is no format'],
  ['copy-feats FEATS @/x.txt', 'ark,t:FILE for one in text'],
  ['copy-feats FEATS @/x.csv.gz', '.csv.gz is no format'],
  ['copy-feats FEATS ARK:@/x', 'ARK: is no format'],
  ['copy-feats FEATS npy,t:@/x', 'npy,t: is no format'],
  ['copy-feats FEATS csv:-', 'names no folder'],
  ['copy-feats FEATS ark,s,cs:@/x', 'unknown flag "s"'],
  ['copy-feats FEATS ark,t,b:@/x', 'both text and binary'],
  ['copy-feats FEATS scp,ark:@/x.scp,@/x.ark', 'give ark,scp:'],
  ['copy-feats FEATS ark,scp:@/x.ark.gz,@/x.scp', 'neither is gzipped'],
  ['copy-feats ark,scp:x @/x', 'not both'],
  ['copy-feats FEATS npy:@/x --compress', 'Only Kaldi archives'],
  ['get-weighted-egs FEATS LABELS WEIGHTS npy:@/x', 'npy: is no format'],
  ['combine-egs-discriminative FEATS @/x.csv', '.csv is no format'],
  ['convert NET ark:@/x.nerv', 'a plain file'],
])('%s cannot be written', async (line, message) => expect(await refusalOf(line)).toContain(message));

test.each(['x', 'x.1', 'x.1.ark.gz', 'tmp.AbCdEfGhIj', '12:30.ark', 'ark:x.TextGrid'])(
  '%s is an archive',
  async (name) => {
    const at = temporary();
    const [, prefix = '', file] = /^(ark:)?(.*)/.exec(name);
    await runData('copy-feats', NAMES.FEATS, prefix + at(file));
    expect((await runData('copy-feats', `ark:${at(file)}`, '/dev/null')).log).toContain('Copied 4');
  },
);

const TRAIN = 'train --out @/run --feats FEATS --labels LABELS';

test.each([
  'forward NET FEATS @/x --output scores --class-frame-counts COUNTS',
  'forward NET FEATS @/x --utt2spk SPEAKERS',
  'forward NET FEATS @/x --backend webgpu --threads 2',
  'forward NET FEATS @/x --accept-graph',
  'forward RUN FEATS @/x --params STRAY',
  'evaluate NET --feats FEATS --labels LABELS --backend webgpu --threads 2',
  'convert NET @/x.nnet --cmvn',
  'convert NET @/x.counts --deltas 0',
  'convert NET @/x.tnet --class-frame-counts COUNTS',
  'convert RUN @/x.lua --class-frame-counts COUNTS',
  'copy-feats FEATS @/x --compression-method 2',
  'copy-feats FEATS @/x --utt2spk SPEAKERS',
  'get-weighted-egs FEATS LABELS WEIGHTS @/x --keep-proportion 2 --srand 1',
  'get-weighted-egs FEATS LABELS WEIGHTS @/x --use-frame-selection=false --weight-threshold 0.5',
  'bench --backend webgpu --threads 2',
  'bench --backend wasm --precision mixed',
  `${TRAIN} --initialise-missing`,
  `${TRAIN} --criterion mmi --silence-phones 1`,
  `${TRAIN} --jobs 2 --checkpoint-seconds 5`,
  `${TRAIN} --jobs 2 --launcher slurm --sbatch=--output=log`,
])('the last option of "%s" is refused', async (line) => {
  const flag = /.* (--[\w-]+)/.exec(line)[1];
  expect(await refusalOf(line)).toMatch(new RegExp(`${flag}.* has no effect`));
});
