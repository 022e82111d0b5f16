import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import sirv from 'sirv';
import { test as base, expect, exported } from './support/test.ts';
import { BUILD, trainBriefly } from './support/views.ts';

/** A copy of the build under a sub-path of a host that sends no headers of ours. */
const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  host: async ({}, run, info) => {
    const folder = info.outputPath('site/tools/studio');
    cpSync(join(BUILD, 'page'), folder, { recursive: true });
    const server = createServer(sirv(info.outputPath('site'), { dev: true }));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const stop = () => server.close().closeAllConnections();
    await run({ url: `http://127.0.0.1:${server.address().port}/tools/studio/`, folder, stop });
    stop();
  },
  baseURL: ({ host }, run) => run(host.url),
});
test.use({ serviceWorkers: 'allow' });

async function openIsolated(studio) {
  await studio.page.goto('./');
  await studio.page.waitForFunction(() => crossOriginIsolated);
  await studio.checked();
}

test('a plain host gives threads, and the page then works with no host at all', async ({
  studio,
  page,
  host,
}) => {
  await openIsolated(studio);
  host.stop();
  await studio.open('./index.html?from=bookmark');
  expect(await page.evaluate(() => crossOriginIsolated)).toBe(true);
  expect(await studio.useBackend('wasm')).not.toContain('isolated');
  await trainBriefly(studio);
  expect((await exported(studio)).model.classes.count).toBe(39);
  await studio.tab('Listen');
  await studio.field('Demo recording').selectOption('conf-muted');
  await expect(page.getByText('conf-muted.wav: mostly')).toBeVisible();
});

test('a new release leaves a run alone, and comes with the next reload', async ({ studio, page, host }) => {
  await openIsolated(studio);
  await studio.setHidden([16]);
  await studio.button('Step').click();
  await expect(studio.state).toHaveText('Paused');

  const edit = (name, from, to) =>
    writeFileSync(join(host.folder, name), readFileSync(join(host.folder, name), 'utf8').replace(from, to));
  edit('index.html', '<html lang="en"', '<html lang="en-GB"');
  edit('service-worker.js', '"version":"', '"version":"next');
  await page.evaluate(async () => void (await navigator.serviceWorker.ready).update());
  await expect
    .poll(() => page.evaluate(async () => (await navigator.serviceWorker.ready).waiting?.state))
    .toBe('installed');
  await studio.button('Continue').click();
  await studio.finished();
  await expect(page.locator('html')).toHaveAttribute('lang', 'en');
  await studio.reload();
  await expect(page.locator('html')).toHaveAttribute('lang', 'en-GB');
});
