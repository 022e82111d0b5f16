// The product as people use it: from archives, through the command line and through the page.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { StudioPage } from '../../e2e/support/studio-page.ts';
import { formatCount } from '../../src/base/units.ts';
import type { Net } from '../../src/analysis/benchmark.ts';
import { writeCorpus, type Corpus } from '../corpus.ts';
import { hiddenOf } from '../nets.ts';
import { inChromium, measureOn, run } from '../platforms.ts';
import { judge, printTable } from '../report.ts';
import { trainArguments } from '../train-command.ts';
import type { Selection } from './suite.ts';

/** Ten seconds' worth or more on two cores. A tenth is split off for validation. */
const FRAMES = { small: 800_000, medium: 40_000 };
const LEAST_PER_CENT = 85;

const ROUTES = {
  node: { name: 'command line', train: onCommandLine },
  chromium: { name: 'page', train: inPage },
};

export async function epoch({ nets, platforms, folder }: Selection): Promise<void> {
  const rows: string[][] = [];
  for (const net of nets.filter((name) => name !== 'switchboard')) {
    const corpus = await writeCorpus(folder, net, FRAMES[net]);
    for (const platform of platforms) {
      const { name, train } = ROUTES[platform];
      const step = await measureOn(platform)({ library: 'Nerv Studio', device: 'wasm', net });
      console.error(`  Nerv Studio: an epoch of the ${net} net, through the ${name}`);
      const speed = await train(net, corpus);
      const perCent = (100 * speed) / step.framesPerSecond;
      const counts = [FRAMES[net], step.framesPerSecond, speed].map(formatCount);
      const verdict = judge(`≥ ${LEAST_PER_CENT} %`, perCent >= LEAST_PER_CENT);
      rows.push([net, name, ...counts, `${perCent.toFixed(1)} %`, verdict]);
    }
  }
  printTable(
    'An epoch from archives',
    'On wasm. The first training pass, with reading, decompressing, shuffling and splicing; not the data check or validation.',
    ['net', 'through', 'corpus, frames', 'bare step, frames/s', 'epoch, frames/s', 'share', 'target'],
    rows,
  );
}

async function onCommandLine(net: Net, corpus: Corpus): Promise<number> {
  const out = join(corpus.folder, 'run');
  await run(process.execPath, trainArguments(net, corpus, out));
  return JSON.parse(await readFile(join(out, 'metrics.jsonl'), 'utf8')).framesPerSecond;
}

function inPage(net: Net, { features, labels }: Corpus): Promise<number> {
  return inChromium('page', [], async (page) => {
    const studio = new StudioPage(page);
    await studio.checked();
    await studio.drop(features, labels);
    await page.getByText('ali.pdf.ark').first().waitFor();
    const verdict = await studio.checked();
    if (verdict !== 'ready') throw new Error(`The page's check of the corpus ended as "${verdict}".`);
    await studio.setHidden(hiddenOf(net));
    await studio.set('Epochs', 1);
    await studio.useBackend('wasm');
    await studio.train();
    return studio.figure('Frames/s');
  });
}
