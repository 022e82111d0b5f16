import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { temporary } from '../cli/data-support.ts';
import { launch, nervStudio, printed } from '../support/executable.ts';

const demo = (name) => join(import.meta.dirname, '../../public/demo', name);
const tiny = [
  '--feats',
  demo('cv/feats.ark'),
  '--labels',
  demo('cv/phones.ark'),
  '--hidden',
  '16',
  '--backend',
  'wasm',
];
// Twenty epochs are enough for block momentum, and this schedule stops after two.
const early = ['kind=halving', 'startHalving=2', 'stopBelow=2'].flatMap((setting) => [
  '--set',
  `schedule.${setting}`,
]);
const twoJobs = [...tiny, ...early, '--epochs', '20', '--jobs', '2', '--rounds', '2'];
const weightsOf = (run) => readFileSync(join(run, 'final.nerv'), 'utf8');
const metricsOf = (run) =>
  readFileSync(join(run, 'metrics.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => ({ ...JSON.parse(line), framesPerSecond: 0 }));

/** An environment in which job 2 of round 1.2 runs this code before its own. */
function withMishap(path, code) {
  const isThatJob = `process.argv.at(-1) === '2' && process.argv.at(-2).endsWith('1.2')`;
  writeFileSync(path('mishap.mjs'), `import fs from 'node:fs';\nif (${isThatJob}) { ${code} }`);
  return { NODE_OPTIONS: `--import=${pathToFileURL(path('mishap.mjs'))}` };
}

let unbrokenRun;
/** The weights and metrics that every run of `twoJobs` must end with. */
function unbroken() {
  const run = temporary()('run');
  return (unbrokenRun ??= nervStudio(['train', '--out', run, ...twoJobs]).then(() => [
    weightsOf(run),
    metricsOf(run),
  ]));
}

describe('train --jobs', () => {
  it('with one job and one round, gives the bits and figures of a run in one process', async () => {
    const path = temporary();
    // The examples are written once, so only the order of the corpus can be the same in both.
    const settings = [
      ...tiny,
      '--epochs',
      '2',
      '--set',
      'batching.shuffleUtterances=false',
      '--set',
      'batching.shuffleFrames=false',
    ];
    await nervStudio(['train', 'multitask', '--out', path('single'), ...settings]);
    await nervStudio([
      'train',
      'multitask',
      '--out',
      path('job'),
      ...settings,
      '--jobs',
      '1',
      '--rounds',
      '1',
    ]);
    expect(weightsOf(path('job'))).toBe(weightsOf(path('single')));
    expect(metricsOf(path('job'))).toEqual(metricsOf(path('single')));
  });

  it('learns from every frame, and tries a killed job again to the same end', async () => {
    const path = temporary();
    const run = path(`it's $(a) "run" %a`);
    const mark = JSON.stringify(path('killed'));
    const env = withMishap(
      path,
      `if (!fs.existsSync(${mark})) { fs.writeFileSync(${mark}, ''); process.kill(process.pid, 'SIGKILL'); }`,
    );
    const { status, stderr } = await nervStudio(['train', '--out', run, ...twoJobs], env);
    expect(status).toBe(0);
    expect(stderr).toContain(`Job 2 failed, and is tried again. Its log is ${join(run, 'jobs/1.2.2.log')}`);
    expect([weightsOf(run), metricsOf(run)]).toEqual(await unbroken());
    expect(readdirSync(join(run, 'jobs'))).toEqual(Array(8).fill(expect.stringMatching(/\.log$/)));

    await nervStudio(['train', '--out', path('single'), ...tiny, '--epochs', '1']);
    const [first, second] = metricsOf(run);
    expect(second.frames).toBe(metricsOf(path('single'))[0].frames);
    expect(second.cvCe).toBeLessThan(first.cvCe);

    // The jobs of so short a run split each batch, and the project stays as the user gave it.
    const [, steps] = /Took (\d+)/.exec(readFileSync(join(run, 'jobs/1.1.1.log'), 'utf8'));
    expect(Math.abs(steps - first.frames / (4 * 128))).toBeLessThanOrEqual(1);
    expect(JSON.parse(readFileSync(join(run, 'project.json'), 'utf8')).batching.batchSize).toBe(256);
  });

  it('gives up on a job after three attempts, and resumes in the middle of the epoch', async () => {
    const path = temporary();
    const env = withMishap(path, `console.error('no GPU today'); process.exit(1);`);
    const { status, stderr } = await nervStudio(['train', '--out', path('run'), ...twoJobs], env);
    expect(status).toBe(1);
    expect(stderr).toContain(
      `Job 2 failed 3 times. Its log, ${path('run/jobs/1.2.2.log')}, ends:\nno GPU today`,
    );
    expect((await nervStudio(['train', '--out', path('run'), '--resume', '--jobs', '3'])).stderr).toMatch(
      /must stay as they were/,
    );

    await nervStudio(['train', '--out', path('run'), '--resume', '--backend', 'wasm']);
    expect([weightsOf(path('run')), metricsOf(path('run'))]).toEqual(await unbroken());
    expect(readFileSync(path('run/jobs/1.1.1.log'), 'utf8').match(/^Took/gm)).toHaveLength(1);
  });

  it('ends its jobs on Ctrl-C, and resumes', async () => {
    const path = temporary();
    const mark = JSON.stringify(path('pid'));
    const env = withMishap(
      path,
      `fs.writeFileSync(${mark}, String(process.pid)); await new Promise((done) => setTimeout(done, 120_000));`,
    );
    const child = launch(['train', '--out', path('run'), ...twoJobs], env);
    await expect.poll(() => existsSync(path('pid')), { timeout: 120_000 }).toBe(true);
    child.kill('SIGINT');
    expect((await once(child, 'exit'))[0]).toBe(130);
    expect(() => process.kill(Number(readFileSync(path('pid'), 'utf8')), 0)).toThrow('ESRCH');

    await nervStudio(['train', '--out', path('run'), '--resume', '--backend', 'wasm']);
    expect([weightsOf(path('run')), metricsOf(path('run'))]).toEqual(await unbroken());
  });

  it('resumes after it is killed itself', async () => {
    const path = temporary();
    const child = launch(['train', '--out', path('run'), ...twoJobs]);
    await printed(child.stderr, /Epoch 1:/);
    child.kill('SIGKILL');
    await once(child, 'exit');
    await nervStudio(['train', '--out', path('run'), '--resume', '--backend', 'wasm']);
    expect([weightsOf(path('run')), metricsOf(path('run'))]).toEqual(await unbroken());
  });

  it.each([
    [['--launcher', 'slurm'], /go with --jobs/],
    [['--jobs', '2', '--sbatch=--gres=gpu:1'], /needs --launcher slurm/],
    [['--jobs', '2', '--launcher', 'slurm', '--sbatch', 'gpu'], /"gpu" is no flag/],
    [['--jobs', '2', '--launcher', 'slurm'], /no sbatch on the PATH/],
  ])('refuses %s', async (flags, message) => {
    const path = temporary();
    const { status, stderr } = await nervStudio(['train', '--out', path('run'), ...tiny, ...flags], {
      PATH: path(),
    });
    expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
  });
});
