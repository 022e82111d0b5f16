import { once } from 'node:events';
import { copyFileSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Random } from '../../src/base/random.ts';
import { launch, nervStudio, printed } from '../support/executable.ts';
import { temporary } from './data-support.ts';

const demo = (name) => join(import.meta.dirname, '../../public/demo', name);

/** AdamW with dropout, over several fills an epoch. */
const command = (out, epochs, feats = demo('cv/feats.ark')) => [
  ...`train --backend wasm --hidden 32 --epochs ${epochs} --set batching.bufferSize=2048`.split(' '),
  ...['--out', out].concat('--feats', feats, '--labels', demo('cv/phones.ark')),
];

function resultOf(folder) {
  const lines = readFileSync(join(folder, 'metrics.jsonl'), 'utf8').trim().split('\n');
  const metrics = lines.map((line) => ({ ...JSON.parse(line), framesPerSecond: undefined }));
  return { metrics, files: readdirSync(folder), weights: readFileSync(join(folder, 'final.nerv'), 'utf8') };
}

async function interrupt(args) {
  const child = launch(args);
  await printed(child.stderr, /Epoch 3:/);
  child.kill('SIGINT');
  await once(child, 'exit');
}

describe('--resume', () => {
  it('after SIGKILL at 20 random moments, ends bit for bit as an unbroken run', async () => {
    const path = temporary();
    const random = new Random(1, 'moments');
    const epochs = 500;
    await nervStudio(command(path('whole'), epochs));
    for (let kills = 0; kills < 20; kills++) {
      // Checkpoints as often as may be, so that some kills fall within one.
      const child = launch([...command(path('run'), epochs), '--resume', '--checkpoint-seconds', '0']);
      await printed(child.stderr, /classes; commonest/);
      await expect.poll(() => existsSync(path('run/project.json')), { timeout: 60_000 }).toBe(true);
      await setTimeout(150 * random.uniform());
      child.kill('SIGKILL');
      expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
    }
    expect(existsSync(path('run/final.nerv'))).toBe(false);
    const { status, stderr } = await nervStudio([
      'train',
      '--out',
      path('run'),
      '--resume',
      '--backend',
      'wasm',
    ]);
    expect(status, stderr).toBe(0);
    expect(resultOf(path('run'))).toEqual(resultOf(path('whole')));
    expect((await nervStudio(['train', '--out', path('run'), '--resume'])).stderr).toMatch(
      /already finished/,
    );
  });

  it('after Ctrl-C falls back from a damaged checkpoint, and refuses other settings, other data, or two damaged', async () => {
    const path = temporary();
    copyFileSync(demo('cv/feats.ark'), path('feats.ark'));
    const args = (out) => command(path(out), 200, path('feats.ark'));
    await nervStudio(args('whole'));
    await interrupt(args('run'));
    const damage = (file) => writeFileSync(file, readFileSync(file).fill(7, 9000, 9004));
    const refusal = async (out, ...more) => (await nervStudio([...args(out), '--resume', ...more])).stderr;

    expect((await nervStudio(args('run'))).stderr).toMatch(/already holds a run.*--resume/);
    expect(await refusal('run', '--seed', '5')).toMatch(/"seed" is not as it was/);
    const withSeedAlone = await nervStudio(['train', '--out', path('run'), '--resume', '--seed', '5']);
    expect(withSeedAlone.stderr).toMatch(/"seed" is not as it was/);
    damage(path('feats.ark'));
    expect(await refusal('run')).toMatch(/data is not as it was/);
    copyFileSync(demo('cv/feats.ark'), path('feats.ark'));

    damage(path('run/checkpoint'));
    cpSync(path('run'), path('lost'), { recursive: true });
    damage(path('lost/checkpoint.previous'));
    expect(await refusal('lost')).toMatch(/No checkpoint is whole/);
    expect(await refusal('run')).toMatch(/damaged, so the one before it is used/);
    expect(resultOf(path('run'))).toEqual(resultOf(path('whole')));
  });

  it('on a finished run succeeds with the same command, and refuses to pass over a change', async () => {
    const args = command(temporary()('run'), 1);
    await nervStudio(args);
    const outcome = async (...more) => {
      const { status, stderr } = await nervStudio([...more, '--resume']);
      return `${status} ${stderr}`;
    };
    expect(await outcome(...args)).toMatch(/^0 .*already finished\./);
    expect(await outcome(...args, '--deltas', '1')).toMatch(/^1 .*another "frontEnd.deltas"/);
    const folder = args[args.indexOf('--out') + 1];
    expect(await outcome('train', '--out', folder, '--epochs', '2')).toMatch(
      /^1 .*another "schedule.epochs"/,
    );
  });

  it('opens the model, project and checkpoint of a run stored in format 1', async () => {
    const path = temporary();
    cpSync(join(import.meta.dirname, '../fixtures/run-v1'), path('run'), { recursive: true });
    const data = ['--feats', demo('cv/feats.ark'), '--labels', demo('cv/phones.ark'), '--json'];
    const { stdout } = await nervStudio(['evaluate', path('run'), ...data]);
    expect(JSON.parse(stdout).crossEntropy).toBeCloseTo(2.349248, 5);
    const { status, stderr } = await nervStudio(['train', '--out', path('run'), '--resume']);
    expect([status, stderr]).toEqual([0, expect.stringMatching(/Epoch 1: train CE 2\.8128.*Epoch 3:/s)]);
    // As the release that wrote it ends.
    expect(resultOf(path('run')).metrics[2]).toMatchObject({
      trainCe: expect.closeTo(2.345502, 5),
      cvCe: expect.closeTo(2.218927, 5),
    });
  });

  it('goes on from the second fill of an epoch that was stopped in format 1, as that release does', async () => {
    const path = temporary();
    cpSync(join(import.meta.dirname, '../fixtures/run-v1-mid-epoch'), path('run'), { recursive: true });
    const { status, stderr } = await nervStudio(['train', '--out', path('run'), '--resume']);
    expect(status, stderr).toBe(0);
    expect(resultOf(path('run')).metrics.slice(1)).toMatchObject([
      { frames: 123_777, trainCe: expect.closeTo(2.392519, 5), cvCe: expect.closeTo(2.241225, 5) },
      { frames: 123_777, trainCe: expect.closeTo(2.356481, 5), cvCe: expect.closeTo(2.224783, 5) },
    ]);
  });

  it('goes on with the cv set that format 1 split off with the seed 7', async () => {
    const path = temporary();
    cpSync(join(import.meta.dirname, '../fixtures/run-v1-split'), path('run'), { recursive: true });
    const { status, stderr } = await nervStudio(['train', '--out', path('run'), '--resume']);
    expect([status, stderr]).toEqual([0, expect.stringContaining('cv: 5 utterances, 1,002 frames')]);
    // As the release that wrote it ends.
    expect(resultOf(path('run')).metrics.at(-1).cvCe).toBeCloseTo(2.2022, 3);
  });
});

describe('a run in progress', () => {
  it('keeps another process out of its folder, and saves its model if a data file changes', async () => {
    const path = temporary();
    copyFileSync(demo('cv/feats.ark'), path('feats.ark'));
    const args = command(path('run'), 100_000, path('feats.ark'));
    const child = launch(args);
    onTestFinished(() => void child.kill('SIGKILL'));
    await printed(child.stderr, /Epoch 1:/);
    expect((await nervStudio([...args, '--overwrite'])).stderr).toContain(`in use by process ${child.pid}`);

    const ending = Promise.all([
      printed(child.stderr, /feats\.ark has changed while in use/),
      once(child, 'exit'),
    ]);
    writeFileSync(path('feats.ark'), 'nothing');
    expect((await ending)[1]).toEqual([1, null]);
    expect(readdirSync(path('run'))).toEqual(expect.arrayContaining(['final.nerv', 'checkpoint']));
  });
});
