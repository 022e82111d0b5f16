import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { launch, nervStudio, printed } from '../support/executable.ts';
import { temporary } from './data-support.ts';

const demo = (name) => join(import.meta.dirname, '../../public/demo', name);
const cv = ['--feats', demo('cv/feats.ark'), '--labels', demo('cv/phones.ark')];
const tiny = ['--hidden', '16', '--epochs', '1'];
const metricsOf = (path) =>
  readFileSync(path('run/metrics.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

describe('train', () => {
  it('learns the demo with no data named, and writes a run that evaluate and train can read', async () => {
    const path = temporary();
    const { status, stdout } = await nervStudio(['train', '--out', path('run'), ...tiny]);
    expect(status).toBe(0);
    expect(stdout).toMatch(/cross entropy: +\d+\.\d{8}\ncorrect: +\d+\nframes: +123777\n/);
    const [epoch, ...more] = metricsOf(path);
    expect(more).toEqual([]);
    expect(epoch).toMatchObject({
      epoch: 1,
      frames: 123_777,
      trainCe: expect.any(Number),
      framesPerSecond: expect.any(Number),
    });
    expect(epoch.cvAccuracy).toBeGreaterThan(0.4);

    const evaluation = JSON.parse((await nervStudio(['evaluate', path('run'), ...cv, '--json'])).stdout);
    expect(evaluation).toMatchObject({
      crossEntropy: epoch.cvCe,
      frameAccuracy: epoch.cvAccuracy,
      utterances: 49,
    });

    await nervStudio(['train', path('run/project.json'), '--out', path('again'), '--threads', '3']);
    expect(readFileSync(path('again/final.nerv'), 'utf8')).toBe(readFileSync(path('run/final.nerv'), 'utf8'));
  });

  it('sums up a run whose only kept epoch was on all the data', async () => {
    const path = temporary();
    const train = (...args) => nervStudio(['train', ...args, ...cv, '--backend=wasm', '--threads=1']);
    await train('--out', path('first'), ...tiny);
    const settings = ['--set=update.learningRate=0', '--set=schedule.finish=0.5', '--epochs=2'];
    const { status, stdout } = await train(path('first'), '--out', path('run'), ...settings);
    expect(metricsOf(path)).toMatchObject([{ accepted: false }, { accepted: true, onAllData: true }]);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^accuracy: +\d+\.\d+%\n$/m)]);
  });

  it('runs on WebGPU, with settings changed by path', async () => {
    const path = temporary();
    const settings = ['--set', 'graph.layers.affine0.options.width=8', '--set', 'update.learningRate=.02'];
    const { status, stderr } = await nervStudio([
      'train',
      '--out',
      path('run'),
      ...cv,
      ...tiny,
      ...settings,
      '--backend',
      'webgpu',
    ]);
    expect([status, stderr]).toEqual([0, expect.stringContaining('Back end: webgpu')]);
    expect(JSON.parse(readFileSync(path('run/project.json'), 'utf8')).update.learningRate).toBe(0.02);
    expect(readFileSync(path('run/final.nerv'), 'utf8')).toContain('\n143 8\n');
  });

  it('records the kernels of a run on WebGPU, follows a record, and says when f16 is not to be had', async () => {
    const path = temporary();
    const computeOf = (run) => JSON.parse(readFileSync(path(`${run}/project.json`), 'utf8')).compute;
    await nervStudio(['train', '--out', path('first'), ...cv, ...tiny, '--backend', 'webgpu']);
    const { kernels } = computeOf('first');
    expect(Object.keys(kernels.gemms).map((shape) => shape.slice(0, 2))).toEqual([
      'NN',
      'NN',
      'NT',
      'TN',
      'TN',
    ]);

    await nervStudio(['train', path('first/project.json'), '--out', path('again'), '--backend', 'webgpu'], {
      XDG_CACHE_HOME: path('cache'),
    });
    expect(computeOf('again')).toEqual({ precision: 'float32', kernels });
    expect(existsSync(path('cache'))).toBe(false);
    expect(readFileSync(path('again/final.nerv'), 'utf8')).toBe(
      readFileSync(path('first/final.nerv'), 'utf8'),
    );

    const onWasm = ['--backend', 'wasm', '--set', 'compute.precision=mixed'];
    const { stderr } = await nervStudio([
      'train',
      path('first/project.json'),
      '--out',
      path('wasm'),
      ...onWasm,
    ]);
    expect(stderr).toContain('wasm has no f16, so the run is in float32.');
    expect(computeOf('wasm')).toEqual({ precision: 'mixed' });
  });

  it('sets the audio front end before any recording has been read', async () => {
    const path = temporary();
    const recordings = ['--feats', demo('recordings/*.wav'), '--label-from', 'name:1'];
    const settings = ['--set', 'frontEnd.audio.features=fbank', '--set', 'data.validation.splitBy=none'];
    const { status, stderr } = await nervStudio([
      'train',
      '--out',
      path('run'),
      ...recordings,
      ...tiny,
      ...settings,
    ]);
    expect(status, stderr).toBe(0);
    expect(JSON.parse(readFileSync(path('run/project.json'), 'utf8')).frontEnd.audio.features).toBe('fbank');
  });

  it('refuses labels that are not UTF-8, which would all be one class', async () => {
    const path = temporary();
    writeFileSync(path('table.csv'), 'x,y,label\n1,2,é\n3,4,è\n5,6,no\n', 'latin1');
    const { status, stderr } = await nervStudio([
      'train',
      '--out',
      path('run'),
      '--feats',
      path('table.csv'),
      '--table-rows',
      'examples',
    ]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/table\.csv.*not UTF-8/)]);
  });

  it('never overwrites a run unasked', async () => {
    const path = temporary();
    const args = ['train', '--out', path('run'), ...cv, ...tiny];
    await nervStudio(args);
    const first = readFileSync(path('run/final.nerv'), 'utf8');
    expect(await nervStudio([...args, '--seed', '2'])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/already holds a run/),
    });
    expect(readFileSync(path('run/final.nerv'), 'utf8')).toBe(first);
    await nervStudio([...args, '--seed', '2', '--overwrite']);
    expect(readFileSync(path('run/final.nerv'), 'utf8')).not.toBe(first);
  });

  it('saves the model as it stands on Ctrl-C', async () => {
    const path = temporary();
    const child = launch(['train', '--out', path('run'), ...cv, '--hidden', '16', '--epochs', '100000']);
    await printed(child.stderr, /Epoch 2:/);
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([130, null]);
    expect((await nervStudio(['evaluate', path('run'), ...cv])).status).toBe(0);
    expect(readdirSync(path('run')).filter((name) => name.endsWith('.part'))).toEqual([]);
  });

  it.each([
    [
      'a truncated archive',
      (path) => ['--feats', path('cut.ark'), '--labels', demo('cv/phones.ark')],
      /cut\.ark.*(cut short|truncated|ends)/s,
    ],
    [
      'labels of other utterances',
      () => ['--feats', demo('cv/feats.ark'), '--labels', demo('train/phones.ark')],
      /for want of labels/,
    ],
    [
      'a missing file',
      (path) => ['--feats', path('none.ark'), '--labels', demo('cv/phones.ark')],
      /none\.ark: no such file/,
    ],
    ['an unknown setting', () => ['--set', 'update.lrate=1'], /update: Unrecognized key: "lrate"/],
    ['a bad value', () => ['--set', 'update.momentum=1'], /update\.momentum: /],
    ['too few outputs', () => ['--set', 'graph.layers.affine2.options.width=3'], /labels go up to 38/],
    ['a project from a newer version', (path) => [path('new.json')], /newer Nerv Studio/],
    ...(process.platform === 'linux'
      ? [['no WebGPU', () => ['--backend', 'webgpu'], /no adapter.*wasm/]]
      : []),
  ])('given %s says so, with no stack trace, and writes nothing', async (_, argsOf, message) => {
    const path = temporary();
    writeFileSync(path('cut.ark'), readFileSync(demo('cv/feats.ark')).subarray(0, 50_000));
    writeFileSync(path('new.json'), '{"version": 99}');
    const { status, stderr } = await nervStudio(['train', '--out', path('run'), ...argsOf(path)], {
      VK_DRIVER_FILES: path('no.json'),
    });
    expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/\.js:\d+/);
    expect(existsSync(path('run'))).toBe(false);
  });
});

describe('the executable', () => {
  it('serves the built page alone, on loopback and isolated, when no command is named', async () => {
    const server = launch(['--port', '0', '--no-open']);
    onTestFinished(() => void server.kill());
    const [url] = await printed(server.stdout, /http:\/\/127\.0\.0\.1:\d+\//);
    const page = await fetch(url);
    expect(await page.text()).toContain('Nerv Studio');
    expect(page.headers.get('cross-origin-embedder-policy')).toBe('require-corp');
    expect((await fetch(`${url}..%2fcli/main.js`)).status).toBe(404);
  });

  it('names the command that was probably meant', async () => {
    expect((await nervStudio(['trian'])).stderr).toMatch(/unknown command.*Did you mean train/s);
  });

  it.each(['quick', 'recogniser'])('times a step of the preset %s', async (preset) => {
    const { stdout } = await nervStudio([
      'bench',
      '--preset',
      preset,
      '--backend',
      'wasm',
      '--seconds',
      '0',
      '--json',
    ]);
    expect(JSON.parse(stdout)).toMatchObject({
      preset,
      framesPerSecond: expect.toSatisfy((speed) => speed > 0),
    });
  });

  it('ends a benchmark with a line of JSON', async () => {
    const { stdout } = await nervStudio([
      'bench',
      '--dims',
      '20-9-5',
      '--backend',
      'wasm',
      '--seconds',
      '0',
      '--json',
    ]);
    expect(JSON.parse(stdout.trim().split('\n').at(-1))).toMatchObject({
      framesPerSecond: expect.any(Number),
      dims: [20, 9, 5],
    });
  });
});
