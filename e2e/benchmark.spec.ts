import { findChromium, WEBGPU_FLAGS } from '../scripts/chromium.ts';
import { openSmall } from './support/runs.ts';
import { expect, test } from './support/test.ts';
import { inspect } from './support/views.ts';

test.use({
  launchOptions: { executablePath: findChromium(), args: WEBGPU_FLAGS },
  permissions: ['clipboard-read', 'clipboard-write'],
});

test('the machine is measured, the figures are copied as Markdown, and a run comes first', async ({
  studio,
  page,
}) => {
  const status = page.getByRole('tabpanel').getByRole('status');
  const studios = () => page.workers().filter((worker) => worker.url() === studio.worker.url());
  await openSmall(studio, 1);
  await studio.tab('Benchmark');
  await studio.button('Measure this machine').click();
  const first = page.getByRole('table', { name: 'Speeds' }).locator('tbody tr').first().getByRole('cell');
  await expect(first.nth(3)).toHaveText(/^[\d,]+$/, { timeout: 60_000 });
  await studio.button('Stop measuring').click();
  await expect(status).toHaveText(/^Stopped after [1-9] of [69]/);
  await expect.poll(studios).toHaveLength(1);
  await inspect(page, 'benchmark', '.bottom-panel');

  const cells = await first.allInnerTexts();
  expect(cells[5]).toMatch(/^\w+-\d+x\d+/);
  // 429-256-256-136 takes 1,041,408 operations a frame.
  expect(Number(cells[4])).toBeCloseTo((Number(cells[3].replaceAll(',', '')) * 1_041_408) / 1e9, 0);
  await studio.button('Copy as Markdown').click();
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(copied).toContain(`| ${cells.join(' | ')} |`);
  expect(await copied()).toMatch(
    /- WebGPU: \w[^]*- Subgroup matrices: \w[^]*- wasm: \d[^]*- Browser: .*Chrome\/\d+[^]*- Nerv Studio: \d/,
  );

  await studio.button('Measure this machine').click();
  await expect(status).toHaveText(/^Measuring/);
  await studio.button('Step').click();
  await expect(status).toHaveText(/^Stopped/);
  await expect(studio.button('Measure this machine')).toBeDisabled();
  await expect(studio.state).toHaveText('Paused');
  await studio.button('Continue').click();
  await studio.finished();
});
