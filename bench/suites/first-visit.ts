import type { Page } from '@playwright/test';
import { StudioPage } from '../../e2e/support/studio-page.ts';
import { inChromium } from '../platforms.ts';
import { judge, printTable } from '../report.ts';
import type { Selection } from './suite.ts';

const CLIMB_POINTS = 10;
const MOST_SECONDS = 3;
const PATIENCE_SECONDS = 60;
const POLL_MS = 50;

export async function firstVisit({ platforms }: Selection): Promise<void> {
  if (!platforms.includes('chromium')) return;
  console.error('  Nerv Studio: a first visit');
  printTable(
    'A first visit',
    `Chromium with no flags. From pressing Train, as soon as it is drawn, until the accuracy shown has risen ${CLIMB_POINTS} points.`,
    ['accuracy', 'seconds', 'target'],
    [await inChromium('page', [], watchClimb)],
  );
}

async function watchClimb(page: Page): Promise<string[]> {
  const studio = new StudioPage(page);
  await studio.button('Train').waitFor();
  const pressed = performance.now();
  await studio.button('Train').click();
  let lowest = Infinity;
  for (let seconds = 0; seconds < PATIENCE_SECONDS; await page.waitForTimeout(POLL_MS)) {
    const accuracy = await studio.figure('trainAccuracy');
    seconds = (performance.now() - pressed) / 1000;
    if (accuracy < lowest) lowest = accuracy;
    if (accuracy >= lowest + CLIMB_POINTS) {
      const verdict = judge(`≤ ${MOST_SECONDS} s`, seconds <= MOST_SECONDS);
      return [`${lowest} % to ${accuracy} %`, seconds.toFixed(2), verdict];
    }
  }
  throw new Error(`The demo's accuracy did not climb in ${PATIENCE_SECONDS} seconds.`);
}
