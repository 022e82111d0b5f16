import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { hotKernels } from '../../bench/machine-code/kernels.ts';
import { findLavapipe } from '../../scripts/lavapipe.ts';
import { startFirefox } from '../support/firefox.ts';
import { reportMissing } from '../support/tools.ts';

const ROOT = join(import.meta.dirname, '../..');
const DEMO = join(ROOT, 'public/demo');
const [executable, manifest] = [process.env.FIREFOX, findLavapipe()];
if (!executable || !manifest) reportMissing('in Firefox', 'its executable in FIREFOX, and lavapipe');

describe.skipIf(!executable || !manifest)('in Firefox', () => {
  let folder, firefox, studio;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'nerv-firefox-'));
    firefox = await startFirefox(executable, manifest, folder);
  });
  afterAll(async () => {
    await firefox?.close();
    rmSync(folder, { recursive: true });
  });
  beforeEach(async () => void (studio = await firefox.visit()));
  afterEach(async () => {
    await studio.page.browserContext().close();
    expect(studio.errors).toEqual([]);
  });

  async function trainSmall() {
    for (const [label, value] of [
      ['Width 1', 24],
      ['Width 2', 24],
      ['Epochs', 1],
    ])
      await studio.set(label, value);
    await studio.train();
    expect(parseFloat(await studio.text('cvAccuracy'))).toBeGreaterThan(45);
  }

  it.each(['wasm', 'webgpu'])(
    'the demo trains on %s, and its download scores as the page said',
    async (backend) => {
      await studio.set('Back end', backend);
      await studio.shows('backend', backend === 'wasm' ? /^wasm · \d+ thread(?!.*isolated)/ : /^WebGPU/);
      await trainSmall();
      await studio.press('Export .nerv');
      const downloaded = () => readdirSync(folder).filter((name) => name.startsWith('Demo'));
      await expect.poll(downloaded, { timeout: 30_000 }).toEqual(['Demo.nerv']);
      const path = join(folder, 'Demo.nerv');
      const data = ['--feats', join(DEMO, 'cv/feats.ark'), '--labels', join(DEMO, 'cv/phones.ark')];
      const command = [join(ROOT, 'dist/cli/main.js'), 'evaluate', path, ...data, '--backend=wasm', '--json'];
      const { crossEntropy } = JSON.parse(
        execFileSync(process.execPath, command, { encoding: 'utf8', stdio: 'pipe' }),
      );
      expect(Math.abs(crossEntropy - parseFloat(await studio.text('cvCe')))).toBeLessThan(0.001);
      rmSync(path);
    },
  );

  it('a tar.gz is read and trained on, and its results are there after a reload', async () => {
    const path = join(folder, 'corpus.tar.gz');
    execFileSync('tar', ['-C', DEMO, '-czf', path, 'train', 'cv', 'phones.txt']);
    await studio.add(path);
    await studio.page.waitForSelector('::-p-text(corpus.tar.gz)');
    await studio.checked();
    await trainSmall();
    const accuracy = await studio.text('cvAccuracy');
    await studio.press('Results');
    expect(parseFloat(await studio.shows('result-accuracy', /%/))).toBeCloseTo(parseFloat(accuracy), 1);
    await studio.page.reload();
    expect(await studio.shows('cvAccuracy', /\d/)).toBe(accuracy);
  });

  it("the recogniser's demo is decoded from Opus, and trains", async () => {
    await studio.press('Recordings with transcripts');
    await studio.press('Network and settings');
    await studio.set('Epochs', 1);
    await studio.checked();
    await studio.train();
    expect(parseFloat(await studio.text('cvCe'))).toBeLessThan(5);
  });

  it("a GPU's kernels compile, in both precisions", async () => {
    const kernels = [false, true].flatMap(hotKernels).map(({ name, kernel }) => [name, kernel.code]);
    const faults = await studio.page.evaluate(async (all) => {
      const device = await (
        await navigator.gpu.requestAdapter()
      ).requestDevice({ requiredFeatures: ['shader-f16'] });
      const compiling = all.map(async ([name, code]) => {
        const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
        return messages.filter(({ type }) => type === 'error').map(({ message }) => `${name}: ${message}`);
      });
      return (await Promise.all(compiling)).flat();
    }, kernels);
    expect(kernels.some(([, code]) => code.includes('fn toHalf'))).toBe(true);
    expect(faults).toEqual([]);
  });
});
