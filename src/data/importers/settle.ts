// Fills in the settings that follow from the training files, so that a model can repeat them on others.
import { unlessUserError, UserError } from '../../base/errors.ts';
import { readAudioHeader } from '../../formats/audio/header.ts';
import { archiveKind, readObject } from '../../formats/kaldi/archive.ts';
import { readCmvnStatistics } from '../../formats/kaldi/cmvn.ts';
import { readNpyHeader } from '../../formats/tables/npy.ts';
import type { Table } from '../../formats/tables/table.ts';
import { audioSchema, commonRate } from '../audio/options.ts';
import { type DataFile, type FrontEnd, MAIN_STREAM } from '../config.ts';
import { DEMO_AUDIO, DEMO_DATA, DEMO_STATISTICS } from '../demo.ts';
import { type Format, formatOf } from '../files/format.ts';
import type { InputFiles } from '../files/input-files.ts';
import { spreadOver } from '../files/survey.ts';
import type { InputFile } from '../importer.ts';
import { readFileList } from './file-lists.ts';
import { likelyRules, type RuleChoice } from './label-rule.ts';

/** Recordings whose rates are looked at, in each folder or list. */
const RATE_SAMPLES = 100;

/** A setting that the files leave open. */
export interface Doubt {
  readonly setting: 'labelFrom' | 'tableRows';
  readonly text: string;
  readonly choices: readonly RuleChoice[];
}

export const DOUBT_FLAGS = { labelFrom: '--label-from', tableRows: '--table-rows' };

/** The files of utterances that a row of features leads to. */
interface Reach {
  readonly format: Format;
  readonly paths: readonly string[];
  readonly kaldi?: boolean;
  open(path: string): Promise<InputFile>;
}

async function reachOf(row: DataFile, inputs: InputFiles): Promise<Reach | undefined> {
  const folder = await inputs.folders.at(row);
  if (folder) return { ...folder, open: (path) => inputs.open(path) };
  const [first] = await inputs.expand(row.path);
  const sample = await inputs.sample(first);
  // Only a list is opened whole: a gzipped archive of features would be unpacked for nothing.
  const isList = formatOf(sample) !== 'archive' || (await archiveKind(sample)) === 'recording';
  const list = isList && (await readFileList(await inputs.open(first), inputs));
  if (!list) return undefined;
  const paths = list.entries.map(({ path }) => path);
  return { ...list, format: formatOf(await list.open(paths[0])), paths };
}

/** Its reader stays out of the page's first load. */
async function openTable(file: InputFile): Promise<Table> {
  return (await import('../../formats/tables/table.ts')).Table.open(file);
}

function isTraining({ role, set }: DataFile): boolean {
  return role === 'features' && (set === 'train' || set === 'all');
}

async function trainingReaches(rows: readonly DataFile[], inputs: InputFiles): Promise<Reach[]> {
  const reaches: (Reach | undefined)[] = [];
  for (const row of rows) {
    if (isTraining(row)) reaches.push(await reachOf(row, inputs));
  }
  return reaches.filter((reach) => reach !== undefined);
}

/** Gives the front end a sample rate and a channel, if there are recordings and it lacks them. */
export async function settleAudio(
  rows: readonly DataFile[],
  frontEnd: FrontEnd,
  inputs: InputFiles,
): Promise<FrontEnd> {
  const { sampleRate, channel } = frontEnd.audio ?? {};
  if (sampleRate !== undefined && channel !== undefined) return frontEnd;
  if (
    sampleRate === undefined &&
    rows.some((row) => isTraining(row) && row.path === DEMO_DATA.files[0].path)
  ) {
    // Set here and not in the demo's project, so that it cannot pass to data that replaces the demo.
    const { mean } = await readObject(await inputs.open(DEMO_STATISTICS), readCmvnStatistics);
    return { ...frontEnd, audio: audioSchema.parse({ ...DEMO_AUDIO, channel: 'mean', mean: [...mean] }) };
  }
  const recordings = (await trainingReaches(rows, inputs)).filter(({ format }) => format === 'recording');
  if (recordings.length === 0) return frontEnd;
  const rates: number[] = [];
  for (const { paths, open } of recordings) {
    for (const path of spreadOver(paths, RATE_SAMPLES)) {
      // The importer reports a recording that cannot be read.
      const header = await readAudioHeader(await open(path)).catch(unlessUserError);
      if (header) rates.push(header.sampleRate);
    }
  }
  const settled = {
    sampleRate: sampleRate ?? commonRate(rates),
    channel: channel ?? (recordings.some(({ kaldi }) => kaldi) ? 0 : 'mean'),
  };
  return { ...frontEnd, audio: audioSchema.parse({ ...frontEnd.audio, ...settled }) };
}

/** What has to be known before these files can be labelled, if anything. */
export async function doubtAbout(rows: readonly DataFile[], inputs: InputFiles): Promise<Doubt | undefined> {
  const reaches = await trainingReaches(rows, inputs);
  const paths = reaches.flatMap((reach) => reach.paths);
  if (paths.length === 0) return undefined;
  const [{ format, open }] = reaches;
  const columns = format === 'table' ? (await openTable(await open(paths[0]))).columns : undefined;
  const labelled = columns?.label !== undefined || rows.some(({ role }) => role === 'labels');
  if (!labelled) {
    const choices = likelyRules(paths);
    const text = `There are no label files. What gives the class of a file such as ${paths[0]}?`;
    return choices.length > 0 ? { setting: 'labelFrom', text, choices } : undefined;
  }
  if (paths.length > 1) return undefined;
  const flat =
    format === 'npy'
      ? (await readNpyHeader(await open(paths[0]))).shape.length === 2
      : columns && columns.key === undefined;
  if (!flat) return undefined;
  const choices = [
    { value: 'examples', label: 'separate examples, in no order' },
    { value: 'frames', label: 'frames that follow one another in time' },
  ];
  return {
    setting: 'tableRows',
    text: `${paths[0]} does not say where utterances begin. What are its rows?`,
    choices,
  };
}

async function firstColumns(rows: readonly DataFile[], inputs: InputFiles): Promise<string[] | undefined> {
  const row = rows.find((own) => isTraining(own) && own.stream === MAIN_STREAM);
  const folder = row && (await inputs.folders.at(row));
  return folder?.format === 'table'
    ? (await openTable(await inputs.open(folder.paths[0]))).featureNames
    : undefined;
}

/** The front end with all that training on these files needs. If they leave a choice, the error lists it. */
export async function settleFrontEnd(
  rows: readonly DataFile[],
  given: FrontEnd,
  inputs: InputFiles,
): Promise<FrontEnd> {
  const tableColumns = given.tableColumns ?? (await firstColumns(rows, inputs));
  const frontEnd = { ...(await settleAudio(rows, given, inputs)), ...(tableColumns && { tableColumns }) };
  const doubt = await doubtAbout(rows, inputs);
  if (!doubt || frontEnd[doubt.setting] !== undefined) return frontEnd;
  const { setting, text, choices } = doubt;
  if (choices.length === 1) return { ...frontEnd, [setting]: choices[0].value };
  throw new UserError(
    [text, ...choices.map(({ value, label }) => `  ${DOUBT_FLAGS[setting]} ${value}  for ${label}`)].join(
      '\n',
    ),
  );
}
