// Many runs and one long run in a single page, whose memory must stay flat.
import type { Page } from '@playwright/test';
import { StudioPage } from '../../e2e/support/studio-page.ts';
import { WEBGPU_FLAGS } from '../../scripts/chromium.ts';
import { inChromium, run } from '../platforms.ts';
import { judge, printTable } from '../report.ts';
import type { Selection } from './suite.ts';

const RUNS = 50;
const STEPS = 100_000;
/** Memory is first measured after this share of the work, when the code is compiled and the caches are full. */
const WARM_UP = 0.2;
/** Resident memory wanders by a few per cent. */
const MOST_GROWTH = 0.1;
const POLL_MS = 100;
const EXPOSE_GC = '--js-flags=--expose-gc';

declare const liveBuffers: Map<GPUBuffer, GPUDevice>;

interface Sample {
  readonly megabytes: number;
  readonly buffers: number;
}

export async function endurance({ platforms, adapter }: Selection): Promise<void> {
  if (!platforms.includes('chromium')) return;
  for (const backend of adapter ? (['wasm', 'webgpu'] as const) : (['wasm'] as const)) {
    console.error(`  Nerv Studio: endurance on ${backend}`);
    printTable(
      `Memory over time, on ${backend}`,
      `Chromium’s renderers and GPU process, with a tiny network on the demo: after ${100 * WARM_UP} % of the work, and at its end.`,
      ['work', 'resident MB', 'live GPU buffers', 'target'],
      await inChromium('page', [...WEBGPU_FLAGS, EXPOSE_GC], async (page) => {
        const studio = await openTiny(page, backend);
        return [
          rowOf(`${RUNS} runs`, await manyRuns(studio)),
          rowOf(`${STEPS} steps`, await longRun(studio)),
        ];
      }),
    );
  }
}

function rowOf(work: string, [early, late]: Sample[]): string[] {
  const flat = late.megabytes < (1 + MOST_GROWTH) * early.megabytes && late.buffers <= early.buffers;
  return [
    work,
    `${early.megabytes.toFixed(1)} to ${late.megabytes.toFixed(1)}`,
    `${early.buffers} to ${late.buffers}`,
    judge(`< ${100 * MOST_GROWTH} % more, no more buffers`, flat),
  ];
}

async function openTiny(page: Page, backend: 'wasm' | 'webgpu'): Promise<StudioPage> {
  const studio = new StudioPage(page);
  await studio.checked();
  await page.workers()[0].evaluate(trackBuffers);
  await studio.useBackend(backend);
  await studio.setHidden([4]);
  await studio.set('Keep proportion', 0.1);
  await studio.set('Epochs', 1);
  return studio;
}

async function manyRuns(studio: StudioPage): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (let done = 1; done <= RUNS; done++) {
    await studio.train();
    if (done === WARM_UP * RUNS || done === RUNS) samples.push(await sampleOf(studio));
  }
  return samples;
}

/** Measured in pauses, while the run holds all that it has taken. */
async function longRun(studio: StudioPage): Promise<Sample[]> {
  await studio.set('Batch size', 2);
  await studio.set('Epochs', STEPS);
  await studio.button('Reset').click();
  const samples: Sample[] = [];
  for (const steps of [WARM_UP * STEPS, STEPS]) {
    await studio.button(samples.length === 0 ? 'Train' : 'Continue').click();
    while (!((await studio.figure('Step')) >= steps)) {
      if (await studio.button('Train').isVisible()) throw new Error(`The run ended before step ${steps}.`);
      await studio.page.waitForTimeout(POLL_MS);
    }
    await studio.button('Pause').click();
    samples.push(await sampleOf(studio));
  }
  return samples;
}

async function sampleOf({ page }: StudioPage): Promise<Sample> {
  // Steps that were under way, and the pause's checkpoint, take a moment to end.
  await page.waitForTimeout(30 * POLL_MS);
  const [worker] = page.workers();
  await page.evaluate('gc()');
  await worker.evaluate('gc()');
  const sample = {
    megabytes: await residentMegabytes(page),
    buffers: await worker.evaluate(() => liveBuffers.size),
  };
  console.error(`    ${sample.megabytes.toFixed(0)} MB, ${sample.buffers} buffers`);
  return sample;
}

/** Unlike the figures of the JavaScript heap, this takes in wasm's memory, its threads and the GPU's driver. */
async function residentMegabytes(page: Page): Promise<number> {
  const session = await page.context().browser()!.newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  const ids = processInfo.filter(({ type }) => /renderer|gpu/i.test(type)).map(({ id }) => id);
  const { stdout } = await run('ps', ['-o', 'rss=', '-p', ids.join(',')]);
  return stdout.split('\n').reduce((sum, kibibytes) => sum + (1024 * Number(kibibytes)) / 1e6, 0);
}

/** Runs in the worker. A buffer lives until it is destroyed, or its device is. */
function trackBuffers(): void {
  Object.assign(globalThis, { liveBuffers: new Map() });
  const { createBuffer, destroy: destroyDevice } = GPUDevice.prototype;
  const { destroy } = GPUBuffer.prototype;
  GPUDevice.prototype.createBuffer = function (descriptor): GPUBuffer {
    const buffer = createBuffer.call(this, descriptor);
    liveBuffers.set(buffer, this);
    return buffer;
  };
  GPUBuffer.prototype.destroy = function (): undefined {
    liveBuffers.delete(this);
    destroy.call(this);
  };
  GPUDevice.prototype.destroy = function (): undefined {
    for (const [buffer, device] of liveBuffers) if (device === this) liveBuffers.delete(buffer);
    destroyDevice.call(this);
  };
}
