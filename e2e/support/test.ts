import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test as base, expect } from '@playwright/test';
import { memorySource } from '../../src/base/bytes.ts';
import { readModel } from '../../src/exchange/nerv-model.ts';
import { StudioPage } from './studio-page.ts';

export { expect };

const root = join(import.meta.dirname, '../..');
export const demo = (path = '') => join(root, 'public/demo', path);
export const shared = (path = '') => join(root, '../shared', path);

const STAGED_FAULT = 'a staged fault';

/** Gives each test the page's driver, and fails it on any console error or request to another origin. */
export const test = base.extend<{ studio: StudioPage }>({
  studio: async ({ page, context, baseURL }, run) => {
    const studio = new StudioPage(page);
    context.on('request', (request) => {
      if (new URL(request.url()).origin !== new URL(baseURL).origin) studio.errors.push(request.url());
    });
    await run(studio);
    expect(studio.errors.filter((error) => !error.includes(STAGED_FAULT))).toEqual([]);
  },
});

/** Call it in a file or group that reads the reference material. Without that, it says that it was skipped. */
export function needsShared(name) {
  const missing = !existsSync(shared());
  if (missing) process.stderr.write(`SKIPPED: "${name}" needs the reference files in ../shared\n`);
  test.skip(missing, 'needs ../shared');
}

export async function crashWorker(studio) {
  // The worker may be gone before it has answered.
  await studio.worker
    .evaluate((fault) => void setTimeout(() => reportError(new Error(fault))), STAGED_FAULT)
    .catch(() => {});
  await expect(studio.problem).toContainText(new RegExp(`worker crashed.*${STAGED_FAULT}`));
}

/** Presses a button, and gives the file that it downloads, under its own name. */
export async function downloaded(studio, button = 'Download') {
  const { name, path: stored } = await studio.download(button);
  const path = test.info().outputPath(name);
  copyFileSync(stored, path);
  return { name, path, bytes: readFileSync(path) };
}

/** Presses Export .nerv, and reads the download back. */
export async function exported(studio) {
  const { name, path } = await studio.download('Export .nerv');
  const bytes = readFileSync(path);
  return { name, path, bytes, model: await readModel([memorySource(name, bytes)]) };
}

export function shapesOf(model) {
  return Object.fromEntries([...model.parameters].map(([id, { rows, cols }]) => [id, `${rows}x${cols}`]));
}

/** The row of the check's table with this heading, a cell to a set. */
export function figures(studio, heading) {
  const { page } = studio;
  return page
    .getByRole('row')
    .filter({ has: page.getByRole('rowheader', { name: heading, exact: true }) })
    .getByRole('cell');
}

export function fileRow(studio, path) {
  return studio.page.getByRole('listitem', { name: path, exact: true });
}

export function widths(studio) {
  return studio.page.locator('.react-flow__edge text');
}
