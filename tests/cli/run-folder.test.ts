import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { FolderLock } from '../../src/cli/train/folder-lock.ts';
import { FIXTURES } from '../data/support.ts';
import { EXECUTABLE, inShell, launch, nervStudio, printed } from '../support/executable.ts';
import { temporary } from './data-support.ts';
import { runModel } from './model-support.ts';

const TINY = ['--hidden=4', '--backend=wasm', '--threads=1'];
const DATA = [`--feats=${join(FIXTURES, 'feats.ark')}`, `--labels=${join(FIXTURES, 'pdfs.ark')}`];
const train = (out, ...more) => runModel('train', `--out=${out}`, '--epochs=1', ...TINY, ...DATA, ...more);
const endless = (out) => ['train', `--out=${out}`, '--epochs=100000', ...TINY, ...DATA];
const textOf = (path) => fs.readFileSync(path, 'utf8');
const contentsOf = (folder) => fs.readdirSync(folder).map((name) => [name, textOf(join(folder, name))]);
const locksIn = (folder) => fs.readdirSync(folder).filter((name) => name.startsWith('lock.'));

describe("a user's file", () => {
  test.each([
    'checkpoint',
    'checkpoint.previous',
    'final.nerv',
    'transform.nerv',
    'project.json',
    'metrics.jsonl',
    'jobs.json',
  ])('named %s is kept, even by --overwrite, alone or within a run', async (name) => {
    const at = temporary();
    await train(at('run'));
    fs.mkdirSync(at('mine'));
    for (const folder of ['mine', 'run']) {
      fs.writeFileSync(at(`${folder}/${name}`), '{"mine": true}\n');
      const before = contentsOf(at(folder));
      for (const flags of [[], ['--overwrite'], ['--resume']])
        await expect(train(at(folder), ...flags)).rejects.toThrow('is not from an earlier run');
      expect(contentsOf(at(folder))).toEqual(before);
    }
  });

  test('is kept if it is a project or a model with no run around it', async () => {
    const at = temporary();
    await train(at('run'));
    for (const name of ['project.json', 'final.nerv']) {
      fs.cpSync(at(`run/${name}`), at(`${name}.d/${name}`));
      await expect(train(at(`${name}.d`), '--overwrite')).rejects.toThrow(`${name} is not from an earlier`);
    }
  });

  test.each(['recipe.lua', 'recipe.dict'])('is kept if it is an edited %s', async (name) => {
    const at = temporary();
    await train(at());
    fs.appendFileSync(at(name), '-- mine\n');
    const edited = textOf(at(name));
    expect((await train(at(), '--overwrite', '--seed=2')).log).toMatch(/No recipe is written.*your edits/);
    expect(textOf(at(name))).toBe(edited);
  });
});

test('--overwrite keeps modes and links, and may start from the project but not from the model', async () => {
  const at = temporary();
  await train(at('run'));
  fs.renameSync(at('run/final.nerv'), at('elsewhere.nerv'));
  fs.symlinkSync('../elsewhere.nerv', at('run/final.nerv'));
  const names = ['final.nerv', 'project.json', 'metrics.jsonl', 'recipe.lua'];
  for (const name of names) fs.chmodSync(at(`run/${name}`), 0o600);
  const before = contentsOf(at('run'));
  const again = (...args) =>
    runModel('train', ...args, `--out=${at('run')}`, '--overwrite', '--backend=wasm');

  fs.linkSync(at('elsewhere.nerv'), at('hard.nerv'));
  await expect(
    again(at('hard.nerv'), `--feature-transform=${at('run/transform.nerv')}`, ...DATA),
  ).rejects.toThrow(/final.nerv is the same file as .*hard.nerv/);
  expect(contentsOf(at('run'))).toEqual(before);

  await again(at('run/project.json'), '--seed=2');
  expect(fs.readlinkSync(at('run/final.nerv'))).toBe('../elsewhere.nerv');
  expect(textOf(at('elsewhere.nerv'))).not.toBe(textOf(at('hard.nerv')));
  expect(names.map((name) => fs.statSync(at(`run/${name}`)).mode & 0o777)).toEqual(names.map(() => 0o600));
});

test("a run within its data's folder is no part of that data", async () => {
  const at = temporary();
  for (const name of ['feats.ark', 'pdfs.ark']) fs.copyFileSync(join(FIXTURES, name), at(name));
  const args = ['train', `--data=${at()}`, `--out=${at('run')}`, '--epochs=1', '--overwrite', ...TINY];
  await runModel(...args);
  const first = ['final.nerv', 'project.json'].map((name) => textOf(at(`run/${name}`)));
  await runModel(...args);
  expect(['final.nerv', 'project.json'].map((name) => textOf(at(`run/${name}`)))).toEqual(first);
});

test('a run that diverges at once leaves no model', async () => {
  const at = temporary();
  const wild = ['--set=update.rule=kaldi', '--set=update.learningRate=1e30', '--set=batching.batchSize=8'];
  await expect(train(at(), ...wild)).rejects.toThrow(/diverged in epoch 1: [^.]*\. Lower/);
  expect(fs.readdirSync(at()).filter((name) => /nerv|recipe/.test(name))).toEqual([]);
});

describe('the lock', () => {
  const started = async (folder) => {
    const child = launch(endless(folder));
    onTestFinished(() => void child.kill('SIGKILL'));
    await printed(child.stderr, /Epoch 1:/);
    return child;
  };

  test.each(['lock.1@node7.0123abcd', 'lock.1@node7.example.org'])(
    'of another host or container is taken once it lies still, whatever its clock says: %s',
    async (name) => {
      const at = temporary();
      fs.writeFileSync(at(name), '');
      fs.utimesSync(at(name), new Date('2100-01-01'), new Date('2100-01-01'));
      (await FolderLock.acquire(at(), 1)).release();
      expect(fs.readdirSync(at())).toEqual([]);
    },
  );

  test('holds against another host while its event loop is blocked', async () => {
    const at = temporary();
    const lock = await FolderLock.acquire(at());
    onTestFinished(lock.release);
    // The same file, as a process elsewhere would have named it. The shell blocks this process throughout.
    const [own] = locksIn(at());
    fs.mkdirSync(at('run'));
    fs.linkSync(at(own), at('run/lock.1@node7.0123abcd'));
    const { status, stderr } = inShell('nerv "$@"', ...endless(at('run')));
    expect([status, stderr]).toEqual([1, expect.stringContaining('in use by process 1 on node7.')]);
    expect(fs.readdirSync(at('run'))).toEqual(['lock.1@node7.0123abcd']);
  });

  test.runIf(process.platform === 'linux')(
    'of a dead process that is not reaped is taken at once',
    async () => {
      const at = temporary();
      // `sleep` takes the shell's place, and never waits for its child.
      const line = '"$@" & echo $!; exec sleep 600';
      const parent = spawn('sh', ['-c', line, 'sh', process.execPath, EXECUTABLE, ...endless(at())]);
      onTestFinished(() => void parent.kill());
      const [[pid]] = await Promise.all([printed(parent.stdout, /\d+/), printed(parent.stderr, /Epoch 1:/)]);
      process.kill(Number(pid), 'SIGKILL');
      await expect.poll(() => textOf(`/proc/${pid}/stat`), { timeout: 60_000 }).toMatch(/\) Z /);
      expect(locksIn(at())).toHaveLength(1);
      // With beats this long, only knowing that it is dead can end the wait.
      (await FolderLock.acquire(at(), 600_000)).release();
      expect(locksIn(at())).toEqual([]);
    },
  );

  test.runIf(process.platform === 'linux')(
    'of a suspended run holds; and a run that has lost its lock writes nothing more',
    async () => {
      const at = temporary();
      const child = await started(at());
      child.kill('SIGSTOP');
      await expect.poll(() => textOf(`/proc/${child.pid}/stat`), { timeout: 60_000 }).toMatch(/\) T /);
      expect((await nervStudio([...endless(at()), '--resume'])).stderr).toContain('in use by process');

      fs.rmSync(at(locksIn(at())[0]));
      const ending = Promise.all([printed(child.stderr, /no longer holds/), once(child, 'exit')]);
      const epochs = textOf(at('metrics.jsonl')).split('\n').length;
      child.kill('SIGCONT');
      expect((await ending)[1]).toEqual([1, null]);
      // It may have been suspended between a check and the write that follows it.
      expect(textOf(at('metrics.jsonl')).split('\n').length - epochs).toBeLessThanOrEqual(1);
      expect(fs.readdirSync(at()).filter((name) => /nerv|recipe|part/.test(name))).toEqual([]);
    },
  );
});
