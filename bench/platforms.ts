// Every measurement gets a browser or a process of its own, so that none inherits another's threads or garbage.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { chromium, type Page } from '@playwright/test';
import { findChromium, WEBGPU_FLAGS } from '../scripts/chromium.ts';
import { NODE_TRIAL, serveBundles } from './bundles.ts';
import { announce, type Measure } from './race.ts';
import type { Adapter } from './step/adapter.ts';
import { inProcess } from './step/process.ts';

export const PLATFORMS = ['chromium', 'node'] as const;
export type Platform = (typeof PLATFORMS)[number];

export const run = promisify(execFile);

/** Opens one of the bundles in a new profile, as a first visitor would. */
export async function inChromium<T>(
  bundle: 'page' | 'step',
  flags: string[],
  job: (page: Page) => Promise<T>,
): Promise<T> {
  const browser = await chromium.launch({ executablePath: findChromium(), args: flags });
  const server = await serveBundles();
  try {
    // The page's policy would forbid the expressions by which the suites watch it.
    const page = await browser.newPage({ bypassCSP: true });
    await page.goto(`${server.resolvedUrls!.local[0]}${bundle}/`);
    return await job(page);
  } finally {
    await browser.close();
    await server.close();
  }
}

export function describeChromium(): Promise<{ version: string; adapter: Adapter | undefined }> {
  return inChromium('step', WEBGPU_FLAGS, async (page) => ({
    version: page.context().browser()!.version(),
    adapter: await page.evaluate(() => bench.adapter()),
  }));
}

export function measureOn(platform: Platform): Measure {
  return (trial) => {
    announce(trial);
    if (platform === 'node') return inProcess(NODE_TRIAL, trial);
    const flags = trial.device === 'webgpu' ? WEBGPU_FLAGS : [];
    return inChromium('step', flags, (page) => page.evaluate((given) => bench.run(given), trial));
  };
}

/** Gives a clock of the main thread's CPU time in milliseconds, which first waits for the next frame to be drawn. */
export async function mainThreadClock(page: Page): Promise<() => Promise<number>> {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  return async () => {
    await page.evaluate('new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))');
    const { metrics } = await session.send('Performance.getMetrics');
    return 1000 * metrics.find(({ name }) => name === 'TaskDuration')!.value;
  };
}
