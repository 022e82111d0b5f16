// tsx bench/runtime/main.ts EXECUTABLE [MODEL...]
// The runtime's size and load in a plain page, beside onnxruntime-web. With no model, the keywords preset is trained briefly.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Page } from '@playwright/test';
import { unzipSync } from 'fflate';
import { transformWithOxc } from 'vite';
import { inPlainPage } from '../../scripts/plain-page.ts';
import { writeWhistles } from '../../scripts/whistles.ts';
import { memorySource } from '../../src/base/bytes.ts';
import { formatBytes } from '../../src/base/units.ts';
import { framingOf } from '../../src/data/audio/filters.ts';
import { SlidingNorm } from '../../src/data/audio/sliding.ts';
import { readCompiled } from '../../src/inference/compiled-file.ts';
import { ROOT } from '../bundles.ts';
import { recordingOf } from '../files/corpus.ts';
import { formatFigure, judge, printTable, ratioCells } from '../report.ts';
import { makeScratchFolder } from '../scratch.ts';
import type { Contest } from './in-page.ts';

const [MOST_BYTES, MOST_SHARE, LEAST_RATIO] = [60_000, 2, 2];
const ORT_FILES = ['ort.wasm.min.mjs', 'ort-wasm-simd-threaded.mjs', 'ort-wasm-simd-threaded.wasm'];
/** Seconds of sound: to warm up on, and then to time. */
const [WARM_UP, PIECES, LISTENING] = [15, 30, 20];

const [executable, ...given] = process.argv.slice(2);
const folder = makeScratchFolder();
const cli = (...args: string[]): unknown =>
  execFileSync(process.execPath, [executable, ...args], { cwd: folder, stdio: 'pipe' });

function trained(): string {
  writeWhistles(join(folder, 'words'));
  cli('train', 'keywords', '--data', 'words', '--out', 'keywords', '--epochs', '1', '--backend', 'wasm');
  return 'keywords';
}

async function writeSite(model: string, site: string): Promise<Contest> {
  mkdirSync(site, { recursive: true });
  for (const name of ['web.zip', 'frames.onnx', 'samples.waveform.onnx'])
    cli('convert', model, join(site, name));
  const files = unzipSync(readFileSync(join(site, 'web.zip')));
  for (const name of ['nerv-runtime.js', 'model.safetensors']) writeFileSync(join(site, name), files[name]);
  for (const name of ORT_FILES)
    copyFileSync(join(ROOT, 'node_modules/onnxruntime-web/dist', name), join(site, name));
  const script = join(import.meta.dirname, 'in-page.ts');
  const { code } = await transformWithOxc(readFileSync(script, 'utf8'), script);
  writeFileSync(
    join(site, 'in-page.js'),
    code
      .replace('../../src/runtime/browser.ts', './nerv-runtime.js')
      .replace('onnxruntime-web', `./${ORT_FILES[0]}`),
  );
  writeFileSync(join(site, 'index.html'), '<!doctype html><script type="module" src="in-page.js"></script>');
  const { program, frontEnd } = await readCompiled(memorySource(model, files['model.safetensors']));
  const { length, shift } = framingOf(frontEnd.audio);
  const { left = 0, right = 0 } = SlidingNorm.of(frontEnd) ?? {};
  const { sampleRate } = frontEnd.audio;
  writeFileSync(join(site, 'speech.wav'), recordingOf(10, 8000));
  // ONNX keeps no state, so each piece goes in with all that its rows depend on.
  const frames =
    Math.round(sampleRate / 10 / shift) + Math.min(400, program.reach.left + program.reach.right);
  return { frames, width: program.frames.cols, samples: (frames + left + right - 1) * shift + length };
}

/** Per cent of a core that the page's whole process takes, for each second of sound. */
async function shareOf(page: Page, entrant: string, contest: Contest, seconds: number): Promise<number> {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable');
  const clock = async (): Promise<number> =>
    (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ProcessTime')!.value;
  await page.waitForFunction('globalThis.enter');
  await page.evaluate(`enter(${JSON.stringify(entrant)}, ${JSON.stringify(contest)})`);
  await page.evaluate(`hear(${WARM_UP})`);
  const start = await clock();
  await page.evaluate(`hear(${seconds})`);
  return (100 * ((await clock()) - start)) / seconds;
}

const site = join(folder, 'site');
for (const model of given.length > 0 ? given : [trained()]) {
  const contest = await writeSite(model, site);
  const measure = (entrant: string, seconds: number): Promise<number> =>
    inPlainPage(site, join(site, 'speech.wav'), (page) => shareOf(page, entrant, contest, seconds));
  const [ours, listening] = [await measure('runtime', PIECES), await measure('microphone', LISTENING)];
  const rival = async (name: string, entrant: string): Promise<string[]> => {
    const share = await measure(entrant, PIECES);
    return [name, formatFigure(share), ...ratioCells(share / ours, LEAST_RATIO)];
  };
  printTable(
    `The runtime, on ${model}`,
    'One thread of Chromium with no isolation, in pieces of 100 ms. Loads are of the page’s whole process, with the browser’s own capture. The last row is given its features free.',
    ['what', '% of a core', 'ours is faster by', 'target'],
    [
      [
        'runtime, from the microphone',
        formatFigure(listening),
        '',
        judge(`< ${MOST_SHARE} %`, listening < MOST_SHARE),
      ],
      ['runtime, from samples', formatFigure(ours)],
      await rival('onnxruntime-web, from samples', 'samples'),
      await rival('onnxruntime-web, network alone', 'features'),
    ],
  );
}

const gzipped = (...names: string[]): number =>
  names.reduce((sum, name) => sum + gzipSync(readFileSync(join(site, name))).length, 0);
const size = gzipped('nerv-runtime.js');
printTable(
  'The runtime’s size',
  'Gzipped, with its wasm.',
  ['what', 'size', 'target'],
  [
    ['runtime', formatBytes(size), judge(`≤ ${formatBytes(MOST_BYTES)}`, size <= MOST_BYTES)],
    ['onnxruntime-web, wasm alone', formatBytes(gzipped(...ORT_FILES))],
  ],
);
