// All that a person waits for in the page but training, at a usual size and ten times that.
import { copyFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { StudioPage } from '../../e2e/support/studio-page.ts';
import { type Corpus, writeCorpus } from '../corpus.ts';
import { hiddenOf } from '../nets.ts';
import { printTable } from '../report.ts';
import { type Visit, withVisit } from '../visit.ts';
import type { Selection } from './suite.ts';

/** With 3,001 classes, these hidden layers make 3.2 and 32 million parameters. */
const SIZES = [
  { frames: 100_000, hidden: [768, 768] },
  { frames: 1_000_000, hidden: hiddenOf('switchboard') },
];
/** Enough to use every class. */
const MODEL_FRAMES = 12_000;
const WRITTEN = ['.nerv', '.nnet', '.nnet.txt', '.tnet', '.onnx', '.safetensors', '.recipe.zip'];
const OPENED = ['.nerv', '.nnet', '.tnet', '.safetensors'];

export async function pageJobs({ platforms, folder }: Selection): Promise<void> {
  if (!platforms.includes('chromium')) return;
  const [onData, onModel] = [new Map<string, string[]>(), new Map<string, string[]>()];
  const into = (cells: Map<string, string[]>) => (job: string, seconds: number, processorSeconds: number) =>
    cells.set(job, [...(cells.get(job) ?? []), `${seconds.toFixed(2)} (${processorSeconds.toFixed(1)})`]);
  const few = await writeCorpus(folder, 'switchboard', MODEL_FRAMES);
  for (const { frames, hidden } of SIZES) {
    const corpus = await writeCorpus(folder, 'small', frames);
    await withVisit(folder, into(onData), (visit) => dataJobs(visit, corpus));
    await withVisit(folder, into(onModel), (visit) => modelJobs(visit, few, hidden));
  }
  const note =
    'Seconds from the click until it is done or downloaded; in brackets, the CPU time of the whole browser.';
  const rowsOf = (cells: Map<string, string[]>): string[][] =>
    Array.from(cells, ([job, times]) => [job, ...times]);
  printTable(
    'Data in the page',
    `The small net. ${note}`,
    ['job', '100,000 frames', '1,000,000 frames'],
    rowsOf(onData),
  );
  printTable('Models in the page', note, ['job', '3.2 M parameters', '32 M parameters'], rowsOf(onModel));
}

async function dataJobs({ studio, url, time }: Visit, { features, labels }: Corpus): Promise<void> {
  await time('first visit, until the demo is checked', () => studio.open(url));
  await time('drop and check', () => studio.drop(features, labels).then(() => studio.checked()));
  await time('first step', () => firstStep(studio));
  await stop(studio);
  await time('results on the cv set, a tenth', async () => {
    await studio.tab('Results');
    await studio.page.getByTestId('result-accuracy').waitFor();
  });
  await time('results on all', async () => {
    await studio.field('Scored set').selectOption('train');
    await studio.page.getByTestId('result-accuracy').waitFor();
  });
  await studio.button('More exports').click();
  await studio.page.getByRole('radio', { name: 'Forward pass' }).check();
  for (const file of ['Kaldi archive', 'HTK files in a zip']) {
    await studio.field('File').selectOption({ label: file });
    await rm((await time(`posteriors: ${file}`, () => studio.download('Download'))).path);
  }
}

async function modelJobs(
  { studio, url, folder, time }: Visit,
  { features, labels }: Corpus,
  hidden: number[],
): Promise<void> {
  await studio.open(url);
  await studio.drop(features, labels);
  await studio.checked();
  await studio.setHidden(hidden);
  await time('first step, with its checkpoint', () => firstStep(studio));
  await time('stop: checkpoint and model', () => stop(studio));
  await time('resume', async () => {
    await studio.button('Resume').click();
    await studio.state.filter({ hasText: 'Training' }).waitFor();
  });
  await stop(studio);

  await studio.button('More exports').click();
  for (const ending of WRITTEN) {
    await studio.page.getByRole('dialog').getByText(ending, { exact: true }).click();
    const { path } = await time(`export ${ending}`, () => studio.download('Download'));
    if (OPENED.includes(ending)) await copyFile(path, join(folder, `net${ending}`));
    await rm(path);
  }
  await studio.button('Close').click();
  await studio.button('Projects').click();
  await time('download the project file', () => studio.download('Download project file'));
  await studio.button('Close').click();
  for (const ending of OPENED) {
    await time(`open ${ending}`, async () => {
      await studio.drop(join(folder, `net${ending}`));
      await studio.page.locator(`[data-testid=start][title$="net${ending}."]`).waitFor();
      await studio.checked();
    });
  }
  await time('reload', () => studio.reload());
}

async function firstStep(studio: StudioPage): Promise<void> {
  await studio.button('Step').click();
  await studio.state.filter({ hasText: 'Paused' }).waitFor();
}

async function stop(studio: StudioPage): Promise<void> {
  await studio.button('Stop').click();
  await studio.idle();
}
