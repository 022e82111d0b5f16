import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { memorySource } from '../../src/base/bytes.ts';
import { UserError } from '../../src/base/errors.ts';
import { batchingSchema, dataSchema, frontEndSchema } from '../../src/data/config.ts';
import { openDataset, withSetFiles } from '../../src/data/dataset.ts';
import { streamFeatures } from '../../src/data/feature-stream.ts';
import { ArchiveWriter } from '../../src/formats/kaldi/archive-writer.ts';

export const FIXTURES = join(import.meta.dirname, '../fixtures/kaldi');
export const fixture = (name) => readFileSync(join(FIXTURES, name));
const fixtures = Object.fromEntries(readdirSync(FIXTURES).map((name) => [name, fixture(name)]));

/** A host of the fixtures and of `contents`: bytes, text or sources, by path. */
export function memoryHost(contents = {}) {
  const all = { ...fixtures, ...contents };
  const host = {
    reads: 0,
    scratchFiles: 0,
    async open(path) {
      if (!Object.hasOwn(all, path)) throw new UserError(`${path}: no such file.`);
      const source = all[path].size === undefined ? memorySource(path, Buffer.from(all[path])) : all[path];
      return { ...source, read: (offset, length) => (host.reads++, source.read(offset, length)) };
    },
    list: async (path) =>
      Object.keys(all)
        .filter((name) => name === path || name.startsWith(`${path}/`))
        .sort(),
    async scratch() {
      const parts = [];
      host.scratchFiles++;
      return {
        write: async (bytes) => void parts.push(bytes.slice()),
        finish: async (name) => memorySource(name, Buffer.concat(parts)),
        remove: async () => void host.scratchFiles--,
      };
    },
  };
  return host;
}

/** `{ features: 'a.ark', 'cv labels': ['b', 'c'], 'train features ivector': 'd' }` as a project's files. */
export function filesOf(roles) {
  return Object.entries(roles).flatMap(([what, paths]) => {
    const [set, role, stream] = what.includes(' ') ? what.split(' ') : ['train', what];
    return [paths].flat().map((path) => ({ path, role, set, stream }));
  });
}

/** Opens the fixtures' features and pdfs, or what `roles` names in their place. Nothing is split off unless asked. */
export function open(
  roles = {},
  contents = {},
  { frontEnd = {}, options, host = memoryHost(contents), ...data } = {},
) {
  const files = filesOf({ features: 'feats.ark', labels: 'pdfs.ark', ...roles });
  const config = dataSchema.parse({ files, validation: { splitBy: 'none' }, ...data });
  return openDataset(config, frontEndSchema.parse(frontEnd), host, options);
}

/** Every matrix of a file as `[key, rows]`, where rows are plain arrays. */
export async function matricesOf(path, host = memoryHost(), roles = {}, frontEnd = {}) {
  const data = dataSchema.parse({ files: filesOf({ features: path, ...roles }) });
  const entries = [];
  await withSetFiles('train', { data, frontEnd: frontEndSchema.parse(frontEnd) }, host, (files) =>
    streamFeatures(files, async (key, { rows, cols, data }) => {
      entries.push([
        key,
        Array.from({ length: rows }, (_, row) => [...data.subarray(row * cols, (row + 1) * cols)]),
      ]);
    }),
  );
  return entries;
}

export const IN_ORDER = { shuffleUtterances: false, shuffleFrames: false };

export function bufferOf(corpus, { context = { left: 0, right: 0 }, seed = 1, chunking, ...batching } = {}) {
  return corpus.buffer({ ...batchingSchema.parse(batching), context, chunking, seed });
}

/** The fills of one epoch, each a list of `{ key, input, targets }` with the input spliced by frame. */
export async function fillsOf(corpus, { epoch = 0, stream = 'main', ...options } = {}) {
  const { left, right } = options.context ?? { left: 0, right: 0 };
  const fills = [];
  for await (const { count, examples, frames, targets } of bufferOf(corpus, options).fills(epoch)) {
    const { cols, data } = frames.get(stream);
    const example = (_, i) => {
      const [centre, first, length, utterance] = examples.subarray(4 * i, 4 * i + 4);
      return {
        key: corpus.keyOf(utterance),
        input: [...data.subarray((centre - left) * cols, (centre + right + 1) * cols)],
        targets: [...targets.data.subarray(2 * first, 2 * (first + length))],
      };
    };
    fills.push(Array.from({ length: count }, example));
  }
  return fills;
}

export const examplesOf = async (corpus, options) =>
  (await fillsOf(corpus, { ...IN_ORDER, ...options })).flat();

/** An archive of `[key, rows]`. */
export async function archiveOf(entries, { binary = true, method } = {}) {
  const parts = [];
  const writer = new ArchiveWriter({ write: async (bytes) => void parts.push(bytes.slice()) }, binary);
  for (const [key, rows] of entries) {
    const matrix = { rows: rows.length, cols: rows[0]?.length ?? 0, data: Float32Array.from(rows.flat()) };
    await writer.write(key, (out) => (method ? out.compressedMatrix(matrix, method) : out.matrix(matrix)));
  }
  await writer.flush();
  return Buffer.concat(parts);
}

/** Utterances `u0`, `u1`… of one column, whose frames count up through the corpus and are their own labels. */
export async function countingCorpus(lengths) {
  let next = 0;
  const entries = lengths.map((length, u) => [`u${u}`, Array.from({ length }, () => [next++])]);
  const labels = entries.map(([key, rows]) => `${key} ${rows.join(' ')}\n`).join('');
  return { 'feats.ark': await archiveOf(entries), 'pdfs.ark': labels };
}

/** The largest difference between two nests of numbers of the same shape. */
export function distance(actual, expected) {
  if (typeof expected === 'number') return Object.is(actual, expected) ? 0 : Math.abs(actual - expected);
  if (typeof expected === 'string') return actual === expected ? 0 : Infinity;
  if (actual.length !== expected.length) return Infinity;
  return Array.from(expected).reduce((most, item, i) => Math.max(most, distance(actual[i], item)), 0);
}

export const keysOf = (corpus) => Array.from({ length: corpus.utterances }, (_, u) => corpus.keyOf(u));

export const findingOf = (report, kind) => report.findings.find((finding) => finding.kind === kind);

/** The error that a promise is rejected with, which must be one for the user. */
export async function refusalOf(promise) {
  const error = await promise.then(
    () => new Error('It was not refused'),
    (reason) => reason,
  );
  if (!(error instanceof UserError)) throw error;
  return error;
}
