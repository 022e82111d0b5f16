import { once } from 'node:events';
import { createServer } from 'node:http';
import { openSmall } from './support/runs.ts';
import { heldLocks } from './support/storage.ts';
import { expect, test } from './support/test.ts';

test('neither the page nor its worker can reach another origin', async ({ page, baseURL }) => {
  const asked = [];
  const other = createServer((request, response) => {
    asked.push(request.url);
    response.writeHead(200, { 'Access-Control-Allow-Origin': '*' }).end();
  });
  await once(other.listen(0, '127.0.0.1'), 'listening');
  const address = `http://127.0.0.1:${other.address().port}/`;
  const reaches = (place, url) =>
    place.evaluate(
      (target) =>
        fetch(target).then(
          () => true,
          () => false,
        ),
      url,
    );
  // As a static host would serve the page. The worker's script keeps its header.
  await page.route(baseURL, async (route) => {
    const response = await route.fetch();
    const { 'content-security-policy': _, ...headers } = response.headers();
    await route.fulfill({ response, headers });
  });
  try {
    const [worker] = await Promise.all([page.waitForEvent('worker'), page.goto('./')]);
    await expect(page.getByTestId('verdict')).toHaveText('ready');
    for (const place of [page, worker]) {
      expect(await reaches(place, `${baseURL}icon.svg`)).toBe(true);
      expect(await reaches(place, address)).toBe(false);
    }
    await fetch(`${address}from-the-test`);
    expect(asked).toEqual(['/from-the-test']);
  } finally {
    other.close().closeAllConnections();
  }
});

test('a run keeps the screen awake, holds a lock and asks for lasting storage', async ({ studio, page }) => {
  await page.addInitScript(() => {
    globalThis.calls = [];
    navigator.storage.persist = async () => calls.push('persist') < 0;
    navigator.wakeLock.request = async () => {
      calls.push('wake');
      return { release: async () => calls.push('release') };
    };
  });
  await openSmall(studio, 1);
  await studio.train();
  expect(await page.evaluate(() => calls)).toEqual(['wake', 'persist', 'release']);
  expect((await heldLocks(page)).filter((name) => name.startsWith('nerv-studio/project/'))).toHaveLength(1);
  await studio.button('Projects').click();
  await expect(page.getByRole('dialog')).toContainText(
    /takes [\d.]+ \w+ of [\d.]+ \w+\. The browser may clear it/,
  );
});
