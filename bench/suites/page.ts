import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Page } from '@playwright/test';
import { StudioPage } from '../../e2e/support/studio-page.ts';
import { EXECUTABLE } from '../bundles.ts';
import { inChromium } from '../platforms.ts';
import { judge, printTable } from '../report.ts';
import type { Selection } from './suite.ts';

const MOST_KILOBYTES = 300;
/** The browser reports the tasks that take longer than this. */
const LONG_TASK_MS = 50;

export async function page({ platforms }: Selection): Promise<void> {
  if (!platforms.includes('chromium')) return;
  console.error('  Nerv Studio: the page');
  const kilobytes = await inChromium('page', [], scriptKilobytes);
  const tasks = await inChromium('page', [], longTasks);
  const longest = tasks.length > 0 ? `, the longest ${Math.round(Math.max(...tasks))} ms` : '';
  printTable(
    'The page',
    'Scripts are those that the page and its workers run until the demo is checked and the back end is ready. Tasks are counted over the demo’s default run.',
    ['figure', 'value', 'target'],
    [
      [
        'first-load JavaScript, gzipped',
        `${kilobytes.toFixed(1)} kB`,
        judge(`< ${MOST_KILOBYTES} kB`, kilobytes < MOST_KILOBYTES),
      ],
      [
        `main-thread tasks over ${LONG_TASK_MS} ms`,
        `${tasks.length}${longest}`,
        judge('none', tasks.length === 0),
      ],
    ],
  );
}

/** The service worker's copying for use offline comes later, and holds nothing up. */
async function scriptKilobytes(opened: Page): Promise<number> {
  const context = await opened.context().browser()!.newContext({ serviceWorkers: 'block' });
  const scripts = new Set<string>();
  context.on(
    'request',
    (request) => request.url().endsWith('.js') && scripts.add(new URL(request.url()).pathname),
  );
  const studio = new StudioPage(await context.newPage());
  await studio.open(opened.url());
  await studio.page.waitForLoadState('networkidle');
  const sizes = [...scripts].map(
    (path) => gzipSync(readFileSync(join(dirname(EXECUTABLE), '..', path))).length,
  );
  return sizes.reduce((sum, size) => sum + size, 0) / 1000;
}

async function longTasks(opened: Page): Promise<number[]> {
  const studio = new StudioPage(opened);
  await studio.checked();
  const durations = await opened.evaluateHandle(() => {
    const seen: number[] = [];
    new PerformanceObserver((list) =>
      seen.push(...list.getEntries().map(({ duration }) => duration)),
    ).observe({ type: 'longtask' });
    return seen;
  });
  await studio.train();
  return durations.jsonValue();
}
