// Times what a person waits for in the page.
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { StudioPage } from '../e2e/support/studio-page.ts';
import { findChromium } from '../scripts/chromium.ts';
import { sum } from '../src/base/lists.ts';
import { serveBundles } from './bundles.ts';

const PATIENCE_MS = 180_000;

export interface Visit {
  readonly studio: StudioPage;
  readonly url: string;
  /** For temporary files. */
  readonly folder: string;
  time<T>(job: string, work: () => Promise<T>): Promise<T>;
}

/** In a profile on disk, as a person has: a private window keeps its files in memory. */
export async function withVisit(
  parent: string,
  record: (job: string, seconds: number, processorSeconds: number) => void,
  jobs: (visit: Visit) => Promise<void>,
): Promise<void> {
  const folder = await mkdtemp(join(parent, 'visit-'));
  const server = await serveBundles();
  const context = await chromium.launchPersistentContext(join(folder, 'profile'), {
    executablePath: findChromium(),
  });
  try {
    context.setDefaultTimeout(PATIENCE_MS);
    const session = await context.browser()!.newBrowserCDPSession();
    const cpuSeconds = async (): Promise<number> =>
      sum((await session.send('SystemInfo.getProcessInfo')).processInfo.map(({ cpuTime }) => cpuTime));
    const time: Visit['time'] = async (job, work) => {
      const [cpu, started] = [await cpuSeconds(), performance.now()];
      const result = await work();
      const seconds = (performance.now() - started) / 1000;
      console.error(`  ${job}, in the page: ${seconds.toFixed(2)} s`);
      record(job, seconds, (await cpuSeconds()) - cpu);
      return result;
    };
    const studio = new StudioPage(context.pages()[0]);
    await jobs({ studio, url: `${server.resolvedUrls!.local[0]}page/`, folder, time });
  } finally {
    await context.close();
    await server.close();
    await rm(folder, { recursive: true });
  }
}
