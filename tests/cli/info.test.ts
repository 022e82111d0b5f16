import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, onTestFinished, test, vi } from 'vitest';
import { register } from '../../src/cli/commands/info.ts';
import { readSourceOptions } from '../../src/node/data-options.ts';
import { errorText } from '../../src/cli/messages.ts';
import { frontEndSchema } from '../../src/data/config.ts';
import { memoryHost, refusalOf } from '../data/support.ts';
import { htkOf, toneOf } from '../sources/support.ts';
import { temporary } from './data-support.ts';

const fixture = (path) => join(import.meta.dirname, '../fixtures', path);

function silence(stream) {
  const printed = vi.spyOn(console, stream).mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  return () => printed.mock.calls.join('\n');
}

async function info(...args) {
  const printed = silence('log');
  const program = new Command().exitOverride();
  register(program);
  await program.parseAsync(['info', ...args], { from: 'user' });
  return printed();
}

test.each([
  ['kaldi/feats.ark', /a Kaldi archive[^]*keys +4 \(ann_1[^]*frames +132/],
  ['kaldi/final.mdl', /transition-ids +\d+\n +pdfs/],
  ['nerv/chunks/affine.nerv', /affine0_ltp +nerv.LinearTransParam, 3 × 2/],
  ['sources/s24-stereo.wav', /8000 Hz\n +channels +2\n +samples +64, 24-bit/],
  ['sources/fortran.npy', /shape +2 × 3 × 4/],
  ['sources/savetxt.txt', /rows +3\n +columns of numbers +4 \(a, b, c, d\)/],
  ['sources/bundle.tar.gz/inner/u8.wav', /64, 8-bit/],
])('%s', async (path, expected) => {
  expect(await info(fixture(path))).toMatch(expected);
});

test('a folder is shown with its reasons and questions', async () => {
  const at = temporary();
  mkdirSync(at('d'));
  for (const name of ['a_x', 'a_y', 'b_x', 'b_y']) writeFileSync(at(`d/${name}.wav`), toneOf(400));
  writeFileSync(at('d/song.aiff'), 'FORM\0\0\0\0AIFF');
  expect(await info(at('d'))).toMatch(
    /train features .*\*.wav: 4 files[^]*song.aiff.*Convert it[^]*--answer 'without/,
  );
  const without = ['--answer', `without ${at('d/song.aiff')}=yes`];
  expect(await info(at('d'), ...without)).toMatch(/--label-from name:2/);
  expect(await info(at('d'), ...without, '--label-from', 'name:1')).toMatch(
    /labels +part 1.*\nspeakers +part 2.*\nsample rate +8,000 Hz/,
  );
});

test('damage is an error, and names cannot steer the terminal', async () => {
  const at = temporary();
  writeFileSync(at('u.htk'), htkOf([[1], [2], [3]]).subarray(0, -1));
  await expect(info(at('u.htk'))).rejects.toThrow(/cut short/);
  writeFileSync(at('t.csv'), 'a,label\n1,\x1b[2J\n');
  expect(await info(at('t.csv'))).toContain('\ufffd[2J');
});

test('--data stops at a question, takes its answer, and refuses a stray one', async () => {
  const host = memoryHost({ 'd/f.txt': 'u [\n1\n2 ]\n', 'd/a b': 'u 0 1\n', 'd/c': 'u 1 1\n' });
  const read = (answer) => readSourceOptions({ data: ['d'], answer }, frontEndSchema.parse({}), host);
  expect(errorText(await refusalOf(read()))).toContain("--answer 'train labels=d/a b'");
  const { files } = (await read({ 'train labels': 'd/c' })).drop;
  expect(files.filter(({ role }) => role === 'labels').map(({ path }) => path)).toEqual(['d/c']);
  await expect(read({ 'train labels': 'd/c', other: 'x' })).rejects.toThrow(/fits nothing that was asked/);
});

test('counts only the frames that the ranges of a list select', async () => {
  const list = temporary()('cut.scp');
  writeFileSync(list, `a ${fixture('kaldi/feats.ark')}:6[2:9,0:2]\n`);
  expect(await info(list)).toMatch(/frames +8\n +columns +3/);
});
