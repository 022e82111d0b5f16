// What a file holds, found by reading all of it. Damage anywhere is an error.
import { formatCount } from '../../base/units.ts';
import { readAudioHeader } from '../../formats/audio/header.ts';
import { readSegments } from '../../formats/audio/segments.ts';
import { readHtkConfig } from '../../formats/htk/config.ts';
import { readHtkFrames, readHtkHeader, TICKS_PER_SECOND } from '../../formats/htk/features.ts';
import { kindName } from '../../formats/htk/kind.ts';
import { readMlf } from '../../formats/htk/labels.ts';
import { readHtkList } from '../../formats/htk/list.ts';
import { readObject } from '../../formats/kaldi/archive.ts';
import { readToken } from '../../formats/kaldi/basic.ts';
import { readNnet1 } from '../../formats/kaldi/nnet1.ts';
import { readScript } from '../../formats/kaldi/script.ts';
import { readTransitionModel } from '../../formats/kaldi/transition-model.ts';
import { listChunks } from '../../formats/nerv/list.ts';
import { readCtm, readLabelTrack, type TimedLabel } from '../../formats/spans.ts';
import { readNpyHeader } from '../../formats/tables/npy.ts';
import { Table } from '../../formats/tables/table.ts';
import { readTextGrid } from '../../formats/textgrid.ts';
import { readTnet } from '../../formats/tnet/read.ts';
import { readTranscripts } from '../../formats/transcripts/read.ts';
import { readClassNames } from '../class-names.ts';
import { classCountOf } from '../class-table.ts';
import type { Format } from '../files/format.ts';
import type { InputFiles } from '../files/input-files.ts';
import type { InputFile } from '../importer.ts';
import { columnsOf, placeOf, placesOf } from '../importers/columns.ts';
import { readFeatureConfig } from '../importers/feature-config.ts';
import { type Facts, listed } from './facts.ts';
import { objectFacts, tableFacts } from './kaldi.ts';
import { chainFacts, nnet2Facts, tensorFacts } from './networks.ts';

type Reader = (file: InputFile, inputs: InputFiles) => Promise<Facts>;

const READERS: Partial<Record<Format, Reader>> = {
  recording: recordingFacts,
  'other-audio': recordingFacts,
  htk: htkFacts,
  'htk-list': (file) => listFacts(readHtkList(file)),
  'file-list': (file) => listFacts(readScript(file)),
  'htk-config': async (file) => settingFacts(await readHtkConfig(file)),
  'kaldi-config': async (file) => settingFacts((await readFeatureConfig(file)).audio),
  mlf: mlfFacts,
  track: async (file) => labelFacts([await readLabelTrack(file)]),
  ctm: async (file) =>
    labelFacts([...(await readCtm(file)).values()].flatMap((channels) => [...channels.values()])),
  textgrid: textGridFacts,
  transcripts: transcriptFacts,
  manifest: transcriptFacts,
  segments: segmentFacts,
  archive: tableFacts,
  script: tableFacts,
  pairs: tableFacts,
  object: objectFacts,
  'transition-model': modelFacts,
  npy: npyFacts,
  table: csvFacts,
  names: async (file) => [['names', listed(await readClassNames(file))]],
  nerv: chunkFacts,
  tnet: async (file) => chainFacts(await readTnet(file)),
  nnet1: async (file) => chainFacts(await readNnet1(file)),
  nnet2: nnet2Facts,
  safetensors: tensorFacts,
};

export async function detailsOf(file: InputFile, format: Format, inputs: InputFiles): Promise<Facts> {
  return READERS[format]?.(file, inputs) ?? [];
}

async function recordingFacts(file: InputFile): Promise<Facts> {
  const header = await readAudioHeader(file);
  const { sampleRate, channels, encoding } = header;
  let samples = 'decode' in header ? 0 : header.samples;
  if ('decode' in header) for await (const [block] of header.decode()) samples += block.length;
  return [
    ['sample rate', `${sampleRate} Hz`],
    ['channels', String(channels)],
    ['samples', `${formatCount(samples)}, ${encoding}`],
    ['duration', `${(samples / sampleRate).toFixed(3)} s`],
  ];
}

async function transcriptFacts(file: InputFile): Promise<Facts> {
  const transcripts = await readTranscripts(file);
  const count = (values: readonly unknown[]): string => formatCount(new Set(values).size);
  return [
    ['utterances', formatCount(transcripts.length)],
    ['recordings', count(transcripts.map(({ name }) => name))],
    ['speakers', count(transcripts.flatMap(({ speaker }) => speaker ?? []))],
    ['first', `${transcripts[0]?.name ?? ''} ${transcripts[0]?.text ?? ''}`],
  ];
}

async function htkFacts(file: InputFile): Promise<Facts> {
  const header = await readHtkHeader(file);
  await readHtkFrames(file, header);
  return [
    ['kind', kindName(header.kind)],
    ['frames', formatCount(header.frames)],
    ['columns', String(header.width)],
    ['frame period', `${(1000 * header.period) / TICKS_PER_SECOND} ms`],
    ['byte order', header.littleEndian ? 'little-endian' : 'big-endian'],
  ];
}

async function listFacts(entries: AsyncIterable<{ path: string }>): Promise<Facts> {
  const paths: string[] = [];
  for await (const { path } of entries) paths.push(path);
  return [
    ['entries', formatCount(paths.length)],
    ['files', listed(new Set(paths))],
  ];
}

function settingFacts(settings: object = {}): Facts {
  return Object.entries(settings).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)] as const],
  );
}

async function mlfFacts(file: InputFile): Promise<Facts> {
  async function* records(): AsyncGenerator<TimedLabel[], void> {
    for await (const { labels } of readMlf(file)) yield labels();
  }
  return labelFacts(records());
}

async function labelFacts(records: Iterable<TimedLabel[]> | AsyncIterable<TimedLabel[]>): Promise<Facts> {
  const names = new Set<string>();
  let [utterances, labels] = [0, 0];
  for await (const record of records) {
    utterances++;
    labels += record.length;
    for (const { name } of record) names.add(name);
  }
  return [
    ['utterances', formatCount(utterances)],
    ['labels', formatCount(labels)],
    ['classes', listed([...names].sort())],
  ];
}

async function segmentFacts(file: InputFile): Promise<Facts> {
  const recordings: string[] = [];
  for await (const { recording } of readSegments(file)) recordings.push(recording);
  return [
    ['segments', formatCount(recordings.length)],
    ['recordings', listed(new Set(recordings))],
  ];
}

async function modelFacts(file: InputFile): Promise<Facts> {
  const { pdfs, phones, next } = await readObject(file, (reader) => ({
    ...readTransitionModel(reader),
    next: readToken(reader),
  }));
  return [
    ['transition-ids', formatCount(pdfs.length - 1)],
    ['pdfs', formatCount(classCountOf(pdfs))],
    ['phones', formatCount(new Set(phones.subarray(1)).size)],
    ...(next === '<Nnet>' ? await nnet2Facts(file) : []),
  ];
}

async function npyFacts(file: InputFile): Promise<Facts> {
  const { shape, type } = await readNpyHeader(file);
  return [
    ['shape', shape.join(' × ') || 'one value'],
    ['type', type],
  ];
}

async function csvFacts(file: InputFile): Promise<Facts> {
  const table = await Table.open(file);
  const asLabels = columnsOf(table.layout, 'labels', {});
  const columns =
    placeOf(asLabels, 'start') === undefined ? columnsOf(table.layout, 'features', {}) : asLabels;
  const uses = ['key', 'label', 'speaker', 'tier'] as const;
  const features = placesOf(columns, 'feature');
  const { texts, numbers } = await table.read(
    uses.map((use) => placeOf(columns, use)),
    features,
  );
  return [
    ['rows', formatCount(numbers.rows)],
    ['columns of numbers', listed(features.map((i) => columns[i].name))],
    ...['keys', 'classes', 'speakers', 'tiers'].flatMap((name, i) =>
      texts[i] ? [[name, listed([...new Set(texts[i])].sort())] as const] : [],
    ),
  ];
}

async function textGridFacts(file: InputFile): Promise<Facts> {
  const tiers = await readTextGrid(file);
  return tiers.map(({ name, labels }) => [
    `tier ${name}`,
    listed(new Set(labels.map((label) => label.name))),
  ]);
}

async function chunkFacts(file: InputFile): Promise<Facts> {
  const chunks = await listChunks(file);
  const values = chunks.reduce((total, { shape }) => total + (shape ? shape.rows * shape.cols : 0), 0);
  return [
    ['chunks', formatCount(chunks.length)],
    ['values', formatCount(values)],
    ...chunks.map(
      ({ id, type, shape }) => [id, shape ? `${type}, ${shape.rows} × ${shape.cols}` : type] as const,
    ),
  ];
}
