import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeOutputs, writeText } from '../../src/node/output.ts';
import { readModel, writeModel } from '../../src/library/models.ts';
import { FIXTURES } from '../data/support.ts';
import { MODELS } from '../exchange/fixtures.ts';
import { inShell } from '../support/executable.ts';
import { runData, temporary } from './data-support.ts';
import { runModel } from './model-support.ts';

const FEATS = join(FIXTURES, 'feats.ark');
const RUN = join(import.meta.dirname, '../fixtures/run-v1');
const modeOf = (path) => fs.statSync(path).mode & 0o777;
const textOf = (path) => fs.readFileSync(path, 'utf8');

/** Other names for `data/NAME`, each with the same ending. */
const ALIASES = {
  'its own name': (at, name) => at(`data/${name}`),
  'a symbolic link': (at, name) => (fs.symlinkSync(`data/${name}`, at(name)), at(name)),
  'a hard link': (at, name) => (fs.linkSync(at(`data/${name}`), at(name)), at(name)),
  'a linked folder': (at, name) => (fs.symlinkSync('data', at('linked')), at(`linked/${name}`)),
};

describe.each(Object.entries(ALIASES))('an input, reached by %s,', (_, alias) => {
  const data = (at, name) => at(`data/${name}`);
  const egs = (at, out) =>
    runData('get-weighted-egs', FEATS, data(at, 'labels.ark'), data(at, 'weights.ark'), out);
  const forward = (at, out) =>
    runModel(
      'forward',
      data(at, 'net.nerv'),
      data(at, 'feats.scp'),
      `ark:${out}`,
      '--backend=wasm',
      '--threads=1',
    );

  test.each([
    ['get-weighted-egs', 'labels.ark', egs],
    ['get-weighted-egs', 'weights.ark', egs],
    ['forward', 'net.nerv', forward],
    ['forward', 'listed.ark', forward],
    ['convert', 'net.nerv', (at, out) => runModel('convert', data(at, 'net.nerv'), out)],
    [
      'copy-feats',
      'feats.scp',
      (at, out) => runData('copy-feats', data(at, 'feats.scp'), `ark,scp:${at('new.ark')},${out}`),
    ],
  ])('is not replaced by %s: %s', async (_, name, run) => {
    const at = temporary();
    fs.mkdirSync(at('data'));
    await runData('copy-feats', FEATS, `ark,scp:${data(at, 'listed.ark')},${data(at, 'feats.scp')}`);
    const transform = `--feature-transform=${join(MODELS, 'transform.nnet')}`;
    await runModel('convert', join(MODELS, 'net.nnet'), data(at, 'net.nerv'), transform);
    fs.copyFileSync(join(FIXTURES, 'pdfs.ark'), data(at, 'labels.ark'));
    fs.copyFileSync(join(FIXTURES, 'weights.ark'), data(at, 'weights.ark'));
    const before = fs.readFileSync(data(at, name));
    const out = alias(at, name);
    const names = fs.readdirSync(at(), { recursive: true });

    const { log } = await run(at, out).catch(({ message }) => ({ log: message }));
    expect(log).toContain('an input, and the output would replace it');
    expect(fs.readFileSync(data(at, name))).toEqual(before);
    expect(fs.readdirSync(at(), { recursive: true })).toEqual(names);
  });
});

test('two outputs cannot be one file, though it is not there yet, but may be one device', async () => {
  const at = temporary();
  fs.symlinkSync('a', at('link'));
  fs.symlinkSync('.', at('here'));
  for (const other of ['link', 'here/a'])
    await expect(runData('copy-feats', FEATS, `ark,scp:${at('a')},${at(other)}`)).rejects.toThrow('one file');
  expect(fs.readdirSync(at())).toEqual(['here', 'link']);
  expect((await runData('copy-feats', FEATS, 'ark,scp:/dev/null,/dev/zero')).status).toBe(0);
  await writeOutputs(['/dev/null', '/dev/null'], async () => {});
});

test('an output goes through links, even to a file that is yet to be, and keeps its mode', async () => {
  const at = temporary();
  fs.mkdirSync(at('disk'));
  fs.symlinkSync('disk/model.nerv', at('second.nerv'));
  fs.symlinkSync('second.nerv', at('first.nerv'));
  await writeModel(at('first.nerv'), await readModel(RUN));
  fs.chmodSync(at('disk/model.nerv'), 0o640);
  // A program may write a model back to where it came from.
  await writeModel(at('first.nerv'), await readModel(at('first.nerv')));
  expect([fs.readlinkSync(at('first.nerv')), fs.readdirSync(at('disk'))]).toEqual([
    'second.nerv',
    ['model.nerv'],
  ]);
  expect([modeOf(at('disk/model.nerv')), await readModel(at('disk/model.nerv'))]).toEqual([
    0o640,
    await readModel(RUN),
  ]);
});

test('a folder of outputs goes through a link, and an empty folder keeps its mode', async () => {
  const at = temporary();
  fs.mkdirSync(at('empty'), 0o700);
  for (const target of ['empty', 'new']) {
    fs.symlinkSync(target, at(`to-${target}`));
    await runData('copy-feats', FEATS, `npy:${at(`to-${target}`)}`);
    expect([fs.readlinkSync(at(`to-${target}`)), fs.readdirSync(at(target)).length]).toEqual([target, 4]);
  }
  expect(modeOf(at('empty'))).toBe(0o700);
  await expect(runData('copy-feats', FEATS, `npy:${FEATS}`)).rejects.toThrow('is a file');
});

test('a pipe is written and not replaced, and the longest name can be written', async () => {
  const at = temporary();
  execFileSync('mkfifo', [at('pipe')]);
  const [text] = await Promise.all([readFile(at('pipe'), 'utf8'), writeText(at('pipe'), 'through')]);
  expect([text, fs.statSync(at('pipe')).isFIFO()]).toEqual(['through', true]);
  await writeText(at('n'.repeat(255)), 'long');
  expect(textOf(at('n'.repeat(255)))).toBe('long');
});

describe.runIf(process.platform === 'linux')('a failed write', () => {
  test('names its file, and leaves the other outputs as they were', async () => {
    const at = temporary();
    fs.writeFileSync(at('a.ark'), 'earlier');
    await expect(runData('copy-feats', FEATS, `ark,scp:${at('a.ark')},/dev/full`)).rejects.toThrow(
      'Cannot write /dev/full: no space left on device.',
    );
    expect([fs.readdirSync(at()), textOf(at('a.ark'))]).toEqual([['a.ark'], 'earlier']);
  });

  test.each([
    ['nerv copy-feats "$1" - > /dev/full', 'Cannot write standard output: no space left'],
    ['nerv info "$1" > /dev/full', 'Cannot write standard output: no space left'],
    ['nerv --version > /dev/full', 'Cannot write standard output: no space left'],
    ['ulimit -f 1; nerv copy-feats "$1" - > "$2"', 'Cannot write standard output: file too large'],
    ['ulimit -f 1; nerv copy-feats "$1" "$2"', 'out.ark: file too large'],
    ['cp "$1" "$2"; nerv copy-feats - "$2" < "$2"', 'the same file as standard input'],
    ['cp "$1" "$2"; nerv copy-feats "$2" - >> "$2"', 'standard output is the same file as'],
  ])('fails the command: %s', (line, message) => {
    const { status, stderr } = inShell(line, FEATS, temporary()('out.ark'));
    expect([status, stderr.split(message).length - 1]).toEqual([1, 1]);
  });
});

describe('a recipe', () => {
  test.each(['net.lua', 'net.dict', 'net.conf', 'net_params.nerv'])(
    'is not written again once %s has been edited',
    async (name) => {
      const at = temporary();
      const convert = () => runModel('convert', RUN, at('net.lua'));
      await convert();
      await convert();
      const written = textOf(at(name));
      for (const edited of [`${written}\n-- mine\n`, written.replace(/[a-z]/i, 'Q')]) {
        fs.writeFileSync(at(name), edited);
        await expect(convert()).rejects.toThrow(new RegExp(`${name}.* may hold your edits`));
        expect(textOf(at(name))).toBe(edited);
      }
      expect(fs.readdirSync(at())).toHaveLength(4);
    },
  );

  test('does not replace the parameters that it is made from', async () => {
    const at = temporary();
    await runModel('convert', RUN, at('net.lua'));
    fs.symlinkSync('net_params.nerv', at('link.nerv'));
    await expect(runModel('convert', at('link.nerv'), at('net.lua'), '--accept-graph')).rejects.toThrow(
      /net_params.nerv is the same file as .*link.nerv/,
    );
  });
});
