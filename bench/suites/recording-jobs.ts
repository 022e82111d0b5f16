// Each job on recordings, through the command line, the library and the page, at a usual size and ten times that.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import type { StudioPage } from '../../e2e/support/studio-page.ts';
import { range } from '../../src/base/lists.ts';
import { joinedAll } from '../../src/base/matrix.ts';
import { formatBytes } from '../../src/base/units.ts';
import { EXECUTABLE, LIBRARY } from '../bundles.ts';
import { recordingsIn, samplesAt, save, SHARED } from '../recordings/tools.ts';
import { printTable } from '../report.ts';
import { measureNode, peakBytesIn } from '../time-program.ts';
import { type Visit, withVisit } from '../visit.ts';
import type { Selection } from './suite.ts';

const RATE = 16_000;
const SCALES = [1, 10];

/** Paths. `corpus` has a text beside each recording, `talk` is a folder with one long such pair, and `clips` has a folder for each word. */
type Inputs = Record<'corpus' | 'talk' | 'sound' | 'clips' | 'recogniser' | 'detector' | 'out', string>;

interface Job {
  /** Arguments of the executable. */
  readonly command?: (inputs: Inputs) => string[];
  /** The body of a module that has the inputs as constants, and the library and the runtime as `nerv` and `runtime`. */
  readonly library?: string;
  readonly runtime?: string;
}

const oneEpoch = (data: keyof Inputs): Job => ({
  command: (inputs) => ['train', '--data', inputs[data], '--out', inputs.out, '--epochs=1'],
  library: `const project = await nerv.createProject({ data: [${data}] });
    await nerv.train({ ...project, schedule: { ...project.schedule, epochs: 1 } })`,
});

const aligning = (data: keyof Inputs): Job => ({
  command: (inputs) => ['align', inputs.recogniser, '--data', inputs[data], '--out', inputs.out],
  library: `await nerv.align(await nerv.readModel(recogniser), { data: [${data}] })`,
});

const JOBS = {
  'check the corpus': { library: 'await nerv.check(await nerv.createProject({ data: [corpus] }))' },
  'train on it for an epoch': oneEpoch('corpus'),
  'score it': {
    command: ({ recogniser, corpus }) => ['evaluate', recogniser, '--data', corpus],
    library: 'await nerv.evaluate(await nerv.readModel(recogniser), { feats: [corpus], labels: [corpus] })',
  },
  'align it': aligning('corpus'),
  'align the talk': aligning('talk'),
  'transcribe the talk': {
    command: ({ recogniser, sound, out }) => ['transcribe', recogniser, sound, '--out', out],
    library: 'await nerv.transcribe(await nerv.readModel(recogniser), sound)',
    runtime: 'await (await runtime.loadModel(recogniser)).transcribe(sound)',
  },
  'check the clips': { library: 'await nerv.check(await nerv.createProject({ data: [clips] }))' },
  'train on them for an epoch': oneEpoch('clips'),
  'detect in the talk': {
    command: ({ detector, sound, out }) => ['detect', detector, sound, '--out', out],
    runtime: 'await (await runtime.loadModel(detector)).detect(sound)',
  },
} satisfies Record<string, Job>;

export async function recordingJobs({ platforms, folder }: Selection): Promise<void> {
  const [recogniser, detector] = ['recogniser', 'detector'].map((name) =>
    join(folder, `${name}.safetensors`),
  );
  const cells = new Map(Object.keys(JOBS).map((job) => [job, new Map<string, string[]>()]));
  const record = (job: string, route: string, seconds: number, peak = ''): void => {
    const routes = cells.get(job)!;
    routes.set(route, [...(routes.get(route) ?? []), seconds.toFixed(2), peak]);
  };
  for (const scale of SCALES) {
    const inputs = { ...(await writeInputs(join(folder, `x${scale}`), scale)), recogniser, detector };
    if (scale === 1) trainModels(inputs);
    for (const [name, job] of platforms.includes('node') ? Object.entries(JOBS) : []) {
      for (const [route, args] of routesOf(job, inputs)) {
        const { seconds, log } = measureNode(...args);
        console.error(`  ${name}, by the ${route}: ${seconds.toFixed(2)} s`);
        record(name, route, seconds, formatBytes(peakBytesIn(log)));
        rmSync(inputs.out, { recursive: true, force: true });
      }
    }
    for (const jobs of platforms.includes('chromium') ? [onCorpus, onTalk, onClips] : []) {
      await withVisit(
        folder,
        (job, seconds) => record(job, 'page', seconds),
        (visit) => visit.studio.open(visit.url).then(() => jobs(visit, inputs)),
      );
    }
  }
  printTable(
    'Jobs on recordings',
    'The corpus is 38 minutes of AN4 in 859 FLAC files, the talk 6 minutes in one WAV, and the clips 840 Opus files of ' +
      'three words. Ten times each is ten copies. Only in the page does a job find its data checked already.',
    ['job', 'through', 'seconds', 'peak', 'seconds, 10x', 'peak, 10x'],
    [...cells].flatMap(([job, routes]) => Array.from(routes, ([route, figures]) => [job, route, ...figures])),
  );
}

/** Node's arguments for each way to do a job. */
function routesOf({ command, ...scripts }: Job, inputs: Inputs): [route: string, args: string[]][] {
  const constants = `const { ${Object.keys(inputs).join()} } = ${JSON.stringify(inputs)};`;
  const routes = Object.entries(scripts).map(([route, body]): [string, string[]] => {
    const [name, file] = route === 'library' ? ['nerv', 'index.js'] : ['runtime', 'runtime.js'];
    const source = `import * as ${name} from ${JSON.stringify(join(LIBRARY, file))}; ${constants} ${body}; process.exit();`;
    return [route, ['--input-type=module', '--eval', source]];
  });
  return command ? [['command line', [EXECUTABLE, ...command(inputs)]], ...routes] : routes;
}

/** Just well enough that the searches do their usual work. */
function trainModels({ corpus, clips, recogniser, detector, out }: Inputs): void {
  for (const [data, model, epochs] of [
    [corpus, recogniser, '12'],
    [clips, detector, '6'],
  ]) {
    measureNode(EXECUTABLE, 'train', '--data', data, '--out', out, '--epochs', epochs);
    measureNode(EXECUTABLE, 'convert', out, model);
    rmSync(out, { recursive: true });
  }
}

async function onCorpus({ studio, time }: Visit, { corpus, recogniser, sound }: Inputs): Promise<void> {
  const scored = (): Promise<void> => studio.page.getByTestId('result-word-errors').waitFor();
  await time('check the corpus', () => check(studio, corpus));
  await setOneEpoch(studio);
  await time('train on it for an epoch', () => studio.train());
  await open(studio, recogniser);
  await studio.tab('Results').then(scored);
  await time('score it', () => studio.field('Scored set').selectOption('train').then(scored));
  await time('transcribe the talk', async () => {
    await studio.pick('Transcribe…', sound);
    await studio.button('SRT').waitFor();
  });
  await studio.button('Close').click();
  await time('align it', () => align(studio));
}

async function onTalk({ studio, time }: Visit, { talk, recogniser }: Inputs): Promise<void> {
  await check(studio, talk);
  await open(studio, recogniser);
  await time('align the talk', () => align(studio));
}

async function onClips({ studio, time }: Visit, { clips, detector, sound }: Inputs): Promise<void> {
  await time('check the clips', () => check(studio, clips));
  await setOneEpoch(studio);
  await time('train on them for an epoch', () => studio.train());
  await open(studio, detector);
  await studio.button('Listen').click();
  await time('detect in the talk', async () => {
    await studio.pick('Choose a recording', sound);
    await studio.page.getByText('with a score of').waitFor();
  });
}

async function check(studio: StudioPage, path: string): Promise<void> {
  await studio.drop(path);
  await studio.checked();
}

async function setOneEpoch(studio: StudioPage): Promise<void> {
  await studio.button('Network and settings').click();
  await studio.set('Epochs', 1);
  await studio.button('Network and settings').click();
}

async function open(studio: StudioPage, model: string): Promise<void> {
  await studio.drop(model);
  await studio.page.locator(`[data-testid=start][title*="${basename(model)}"]`).waitFor();
  await studio.checked();
}

async function align(studio: StudioPage): Promise<void> {
  await studio.tab('Align');
  await studio.button('TextGrids').waitFor();
}

async function writeInputs(folder: string, scale: number): Promise<Omit<Inputs, 'recogniser' | 'detector'>> {
  const [corpus, talk, clips, out] = ['corpus', 'talk', 'clips', 'out'].map((name) => join(folder, name));
  for (const copy of range(scale)) {
    // Names of one part raise no question about speakers.
    for (const [i, { path, text }] of utterancesOf('train').entries()) {
      cpSync(path, join(corpus, `${i}x${copy}.flac`));
      writeFileSync(join(corpus, `${i}x${copy}.txt`), text);
    }
    for (const [i, path] of recordingsIn(join(SHARED, 'keywords/train')).entries())
      cpSync(path, join(clips, basename(join(path, '..')), `${i}x${copy}${extname(path)}`));
  }
  const spoken = utterancesOf('test');
  const samples = joinedAll(await Promise.all(spoken.map(({ path }) => samplesAt(path, RATE))));
  const sound = join(talk, 'talk.wav');
  save(sound, joinedAll(range(scale).map(() => samples)), RATE);
  writeFileSync(join(talk, 'talk.txt'), `${spoken.map(({ text }) => text).join(' ')} `.repeat(scale));
  return { corpus, talk, sound, clips, out };
}

function utterancesOf(set: string): { path: string; text: string }[] {
  const lines = readFileSync(join(SHARED, 'an4', set, 'text'), 'utf8');
  return Array.from(lines.matchAll(/^(\S+) (.*)$/gm), ([, key, text]) => ({
    path: join(SHARED, 'an4', set, 'audio', `${key}.flac`),
    text,
  }));
}
