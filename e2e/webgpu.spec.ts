import { execFileSync } from 'node:child_process';
import { findChromium, WEBGPU_FLAGS } from '../scripts/chromium.ts';
import { demo, expect, exported, shapesOf, test } from './support/test.ts';
import { BUILD } from './support/views.ts';

test.use({ launchOptions: { executablePath: findChromium(), args: WEBGPU_FLAGS } });

test('trains on WebGPU, and the download scores as the page said', async ({ studio }) => {
  await studio.open();
  expect(await studio.useBackend('webgpu')).toMatch(/^WebGPU · /);
  // Small, because the adapter may be software.
  await studio.setHidden([32]);
  await studio.set('Keep proportion', 0.3);
  await studio.set('Epochs', 1);
  await studio.train();
  expect(await studio.figure('cvAccuracy')).toBeGreaterThan(45);

  const { name, path, model } = await exported(studio);
  expect(name).toBe('Demo.nerv');
  expect(shapesOf(model)).toEqual({
    centre_bias: '1x143',
    scale_window: '1x143',
    affine0_ltp: '143x32',
    affine0_bp: '1x32',
    affine2_ltp: '32x39',
    affine2_bp: '1x39',
  });
  const data = ['--feats', demo('cv/feats.ark'), '--labels', demo('cv/phones.ark')];
  const command = [`${BUILD}/cli/main.js`, 'evaluate', path, ...data, '--json'];
  const score = JSON.parse(execFileSync(process.execPath, command, { encoding: 'utf8', stdio: 'pipe' }));
  expect(Math.abs(score.crossEntropy - (await studio.figure('cvCe')))).toBeLessThan(0.001);
});
