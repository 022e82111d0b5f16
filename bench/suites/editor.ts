import type { Page } from '@playwright/test';
import { pick } from '../../e2e/support/graph.ts';
import { StudioPage } from '../../e2e/support/studio-page.ts';
import { sum } from '../../src/base/lists.ts';
import { inChromium, mainThreadClock } from '../platforms.ts';
import { judge, printTable } from '../report.ts';

/** Each brings three layers to the default graph's twelve. */
const HIDDEN_ADDED = 63;
const REPEATS = 15;
const MOST_MS = 50;
const RUNS = 3;
const MOST_SHARE = 0.1;
const RUN_ENDED = `document.querySelector('[data-testid=problem]') !== null ||
  document.querySelector('[data-testid=state]').innerText === 'Finished'`;

export async function editor(): Promise<void> {
  printTable(
    'Editing a graph of 201 layers',
    `The main thread's CPU time for each action, drawing included; the mean of ${REPEATS}.`,
    ['action', 'ms', 'target'],
    await inChromium('page', [], timeActions),
  );
  printTable(
    'Watching the layers',
    `The demo's seconds with and without figures on every node and a heat map; the fastest of ${RUNS} runs each.`,
    ['without', 'with', 'cost', 'target'],
    [await inChromium('page', [], timeWatching)],
  );
}

async function timeActions(page: Page): Promise<string[][]> {
  const studio = new StudioPage(page);
  const { keyboard, mouse } = page;
  await studio.checked();
  for (let i = 0; i < HIDDEN_ADDED; i++) await studio.button('Add hidden layer').dispatchEvent('click');
  await page.getByRole('application', { name: 'Layers' }).focus();
  await pick(page, 'f', 'affine30');
  await mouse.move(640, 200);

  const busyMs = await mainThreadClock(page);
  const actions = {
    'select the next': () => keyboard.press('ArrowRight'),
    delete: () => keyboard.press('Delete'),
    undo: () => keyboard.press('Control+z'),
    scroll: () => mouse.wheel(0, 60),
  };
  const rows: string[][] = [];
  for (const [name, act] of Object.entries(actions)) {
    const times: number[] = [];
    for (let i = 0; i < REPEATS; i++) {
      const before = await busyMs();
      await act();
      times.push((await busyMs()) - before);
    }
    const mean = sum(times) / REPEATS;
    rows.push([name, mean.toFixed(1), judge(`≤ ${MOST_MS} ms`, mean <= MOST_MS)]);
  }
  return rows;
}

async function timeWatching(page: Page): Promise<string[]> {
  const studio = new StudioPage(page);
  await studio.checked();
  await page.getByRole('application', { name: 'Layers' }).focus();
  await pick(page, 'f', 'affine1');
  const fastest = [Infinity, Infinity];
  for (let run = 0; run < 2 * RUNS; run++) {
    const watched = run % 2;
    await studio.field('Figure on the layers').selectOption(watched ? 'activation' : '');
    if (run > 0) await page.locator('summary', { hasText: /^Weights$/ }).click();
    const started = performance.now();
    await studio.button('Train').click();
    // Unlike the driver's, this wait does not back off.
    await page.waitForFunction(RUN_ENDED, null, { polling: 50, timeout: 0 });
    if (await studio.problem.isVisible()) throw new Error(await studio.problem.innerText());
    fastest[watched] = Math.min(fastest[watched], (performance.now() - started) / 1000);
    await studio.button('Reset').click();
  }
  const share = fastest[1] / fastest[0] - 1;
  const verdict = judge(`< ${100 * MOST_SHARE} %`, share < MOST_SHARE);
  return [...fastest.map((seconds) => seconds.toFixed(2)), `${(100 * share).toFixed(1)} %`, verdict];
}
