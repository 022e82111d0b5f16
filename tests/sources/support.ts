import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { memorySource } from '../../src/base/bytes.ts';
import { dataSchema, frontEndSchema } from '../../src/data/config.ts';
import { openDataset } from '../../src/data/dataset.ts';
import { dataFilesOf, recognise } from '../../src/data/drop/recognise.ts';
import { encodeHtk } from '../../src/formats/htk/features.ts';
import { parseKind } from '../../src/formats/htk/kind.ts';
import { examplesOf, memoryHost, refusalOf } from '../data/support.ts';

const folder = join(import.meta.dirname, '../fixtures/sources');

/** The fixtures that sox, Kaldi, NumPy and tar wrote, under `s/`. */
export const MADE = Object.fromEntries(
  readdirSync(folder).map((name) => [`s/${name}`, readFileSync(join(folder, name))]),
);
export const made = (name) => memorySource(name, MADE[`s/${name}`]);
export const sourceOf = (content, name = 'file') => memorySource(name, Buffer.from(content));

export const matrixOf = (rows) => ({
  rows: rows.length,
  cols: rows[0].length,
  data: Float32Array.from(rows.flat()),
});

export function htkOf(rows, kind = 'USER', period = 0.01) {
  const bytes = Buffer.from(encodeHtk(matrixOf(rows), period));
  bytes.writeUInt16BE(parseKind(kind), 10);
  return bytes;
}

/** A 16-bit recording of a tone. */
export function toneOf(hertz, { seconds = 0.1, rate = 8000 } = {}) {
  const samples = Int16Array.from(
    { length: seconds * rate },
    (_, i) => 8000 * Math.sin((2 * Math.PI * hertz * i) / rate),
  );
  const header = Buffer.from(MADE['s/speech.wav'].subarray(0, 44));
  header.writeUInt32LE(36 + samples.byteLength, 4);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(2 * rate, 28);
  header.writeUInt32LE(samples.byteLength, 40);
  return Buffer.concat([header, Buffer.from(samples.buffer)]);
}

/** The channels of 16-bit recordings of one length, side by side. */
export function stereoOf(left, right) {
  const header = Buffer.from(left.subarray(0, 44));
  header.writeUInt16LE(2, 22);
  header.writeUInt32LE(4 * header.readUInt32LE(24), 28);
  header.writeUInt16LE(4, 32);
  const body = Buffer.alloc(2 * (left.length - 44));
  for (let at = 0; at < body.length; at += 2)
    body.writeInt16LE((at % 4 ? right : left).readInt16LE(44 + 2 * (at >> 2)), at);
  header.writeUInt32LE(36 + body.length, 4);
  header.writeUInt32LE(body.length, 40);
  return Buffer.concat([header, body]);
}

/** Each utterance's class for every frame, by name where the classes have names. */
export async function labelsOf(dataset, set = 'train') {
  const labels = {};
  for (const { key, targets } of await examplesOf(dataset[set])) {
    (labels[key] ??= []).push(dataset.classes.names?.[targets[0]] ?? targets[0]);
  }
  return labels;
}

/** Drops `paths`, by default the first folder of every file. `used` maps each path in use to its set and role. */
export async function drop(
  contents,
  { paths, answers, frontEnd, task, validation = { splitBy: 'none' }, host = memoryHost(contents) } = {},
) {
  const tops = [...new Set(Object.keys(contents).map((path) => path.split('/')[0]))];
  const result = await recognise(paths ?? tops, host, { answers, frontEnd, task });
  const rows = (inUse) => result.files.filter(({ role }) => (role !== 'ignored') === inUse);
  const data = dataSchema.parse({ files: dataFilesOf(result), validation });
  return {
    ...result,
    used: Object.fromEntries(rows(true).map(({ path, set, role }) => [path, `${set} ${role}`])),
    reasons: Object.fromEntries(rows(false).map(({ path, reason }) => [path, reason])),
    open: () => openDataset(data, frontEndSchema.parse({ ...result.frontEnd, ...frontEnd }), host),
  };
}

/** The questions that opening the data stops at, each as its text and the values of its choices. */
export async function questionsOf(opening) {
  const { questions } = await refusalOf(opening);
  return questions.map(({ text, choices }) => [text, ...choices.map(({ value }) => value)]);
}

/** The plan's decisions, as the choice in force by title. */
export const decided = ({ plan }) =>
  Object.fromEntries(plan.decisions.map(({ title, answer }) => [title, answer]));

let hertz = 200;
/** A recording of its own for each path. */
export const takes = (paths, options?) =>
  Object.fromEntries(paths.map((path) => [path, toneOf((hertz += 7), options)]));
export const cross = (pattern, ...lists) =>
  lists.reduce(
    (paths, list) => paths.flatMap((path) => list.map((item) => path.replace('*', item))),
    [pattern],
  );
export const opened = async (contents, options?) => (await drop(contents, options)).open();
export const classesOf = async (contents, options?) => (await opened(contents, options)).classes.names;
