import { open } from 'node:fs/promises';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { StudioPage } from '../../e2e/support/studio-page.ts';
import { Random } from '../../src/base/random.ts';
import { defaultProject } from '../../src/train/presets.ts';
import { writeProjectFile } from '../../src/worker/projects/file.ts';
import { newRecord, type RunRecord, withEvent } from '../../src/worker/runs/record.ts';
import { inChromium, mainThreadClock } from '../platforms.ts';
import { judge, printTable } from '../report.ts';
import type { Selection } from './suite.ts';

const POINTS = 1_000_000;
const EPOCHS = 20;
const REPEATS = 9;
const MOST_MS = 50;

export async function curves({ platforms, folder }: Selection): Promise<void> {
  if (!platforms.includes('chromium')) return;
  console.error('  Nerv Studio: a long curve');
  const path = join(folder, 'long.zip');
  await writeLongProject(path);
  printTable(
    'A curve of a million points',
    `The main thread's time to redraw both charts, as the median of ${REPEATS}.`,
    ['action', 'ms', 'target'],
    await inChromium('page', [], (page) => timeRedraws(page, path)),
  );
}

async function writeLongProject(path: string): Promise<void> {
  const record = longRun();
  const file = await open(path, 'w');
  const sink = { write: (bytes: Uint8Array) => file.writeFile(bytes) };
  await writeProjectFile(
    sink,
    { project: record.project, current: record.id },
    [record],
    async () => undefined,
  );
  await file.close();
}

function longRun(): RunRecord {
  const random = new Random(1, 'curve');
  const steps = POINTS / EPOCHS;
  let record = newRecord('long', 'Long', defaultProject());
  for (let step = 0; step < POINTS; step++) {
    const crossEntropy = 20 / Math.log(step + 200) + random.uniform() / 2;
    const place = { epoch: Math.floor(step / steps) + 1, fraction: ((step % steps) + 1) / steps, step };
    const rest = { accuracy: 1 / crossEntropy, framesPerSecond: 1, secondsLeft: 0, learningRate: 1 };
    record = withEvent(record, { kind: 'progress', crossEntropy, ...place, ...rest });
  }
  return record;
}

async function timeRedraws(page: Page, path: string): Promise<string[][]> {
  const studio = new StudioPage(page);
  await studio.button('Projects').click();
  const chooser = page.waitForEvent('filechooser');
  await studio.button('Open project file…').click();
  await (await chooser).setFiles(path);
  const refusal = page.getByRole('alert');
  await page.locator('.plot canvas').or(refusal).first().waitFor({ timeout: 120_000 });
  if (await refusal.isVisible()) throw new Error(await refusal.innerText());
  await studio.checked();

  const busyMs = await mainThreadClock(page);
  const actions = [
    ['smooth', 'Smooth', 'ArrowRight'],
    ['log scale', 'Log scale', 'Space'],
    ['zoom', 'Zoom in on the curves', 'Enter'],
    ['pan', 'First epoch shown', 'ArrowLeft'],
  ];
  const rows: string[][] = [];
  for (const [name, label, key] of actions) {
    await studio.field(label).focus();
    const times: number[] = [];
    while (times.length < REPEATS) {
      const before = await busyMs();
      await page.keyboard.press(key);
      times.push((await busyMs()) - before);
    }
    const median = times.sort((a, b) => a - b)[REPEATS >> 1];
    rows.push([name, median.toFixed(1), judge(`≤ ${MOST_MS} ms`, median <= MOST_MS)]);
  }
  return rows;
}
