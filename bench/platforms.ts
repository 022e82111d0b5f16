// Every measurement gets a browser or a process of its own, so that none inherits another's threads or garbage.
import { execFile } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { chromium, type Page } from '@playwright/test';
import { findChromium, WEBGPU_FLAGS } from '../scripts/chromium.ts';
import { UserError } from '../src/base/errors.ts';
import { NODE_TRIAL, serveBundles } from './bundles.ts';
import { announce, type Measure } from './race.ts';
import type { Adapter } from './step/adapter.ts';
import { inProcess } from './step/process.ts';
import type { AnyTrial } from './step/trial.ts';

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

/** A trial keeps its own time, unless it blocks its thread. It is then stopped this much later. */
const GRACE_SECONDS = 15;

const secondsFor = (trial: AnyTrial): number | undefined =>
  'seconds' in trial ? trial.seconds + GRACE_SECONDS : undefined;

export function measureOn(platform: Platform): Measure {
  return (trial) => {
    if (platform === 'node') return inProcess(NODE_TRIAL, announce(trial), secondsFor(trial));
    return inChromium('step', trial.device === 'webgpu' ? WEBGPU_FLAGS : [], (page) =>
      measureIn(page)(trial),
    );
  };
}

/** In a page of the bundle `step`. */
export function measureIn(page: Page): Measure {
  return (trial) => {
    const outcome = page
      .evaluate((given) => bench.run(given), announce(trial))
      .catch((error: Error) => {
        // Only its text comes back from the page.
        const reason = /UserError: (.*)/.exec(error.message)?.[1];
        throw reason ? new UserError(reason) : error;
      });
    const seconds = secondsFor(trial);
    if (!seconds) return outcome;
    const stopped = setTimeout(1000 * seconds, new Error(`stopped after ${seconds} s`), { ref: false });
    return Promise.race([outcome, stopped.then((error) => Promise.reject(error))]);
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
