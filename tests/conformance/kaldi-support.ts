import { readFileSync, readdirSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { runData, temporary } from '../cli/data-support.ts';
import { matricesOf, memoryHost, open } from '../data/support.ts';
import { shared } from '../support/shared.ts';

const path = (name) => shared('data/kaldi', name);
export const bytes = (name) => readFileSync(path(name));
export const text = (name) => String(name.endsWith('.gz') ? gunzipSync(bytes(name)) : bytes(name));

/** Every file below some folders, by its path from `root`. */
export function hostOf(root, folders, more = {}) {
  const names = folders.flatMap((folder) =>
    readdirSync(shared(root, folder)).map((name) => `${folder}/${name}`),
  );
  return memoryHost({
    ...Object.fromEntries(names.map((name) => [name, readFileSync(shared(root, name))])),
    ...more,
  });
}
export const host = (more) =>
  hostOf('data/kaldi', ['matrix', 'labels', 'transition', 'frontend', 'egs'], more);
export const matrices = (name, roles, frontEnd) => matricesOf(name, host(), roles, frontEnd);
export const openKaldi = (roles, settings) =>
  open(
    { features: 'matrix/fm.ark', labels: 'labels/ali.pdf.ark', ...roles },
    {},
    { ...settings, host: host() },
  );

// Expected values are taken from Kaldi's text with plain string operations, not with the readers under test.
export const numbers = (line) =>
  (line.match(/[^\s[\]]+/g) ?? []).map((word) => (word === 'inf' ? Infinity : Number(word)));
export const textMatrices = (name) =>
  Array.from(text(name).matchAll(/(\S*) +\[([^\]]*)\]/g), ([, key, body]) => [
    key,
    body
      .split('\n')
      .map(numbers)
      .filter((row) => row.length),
  ]);
export const textLines = (name) =>
  text(name)
    .trim()
    .split('\n')
    .map((line) => line.replace(/^\S+/, ''));
export const textPosteriors = (name) =>
  textLines(name).flatMap((line) => line.match(/\[.*?\]/g).map(numbers));
export const textAlignment = (name) =>
  textLines(name)
    .flatMap(numbers)
    .map((label) => [label, 1]);

/** Text has seven digits, of values up to about 100. */
export const TEXT = 7e-6;
/** Read back as float32, such a value can land on its neighbour: this is their distance between 64 and 128. */
export const FLOAT_STEP = 2 ** -17;

export async function weightedEgs(options, labels = 'post.onehot.ark', form = 'ark') {
  const file = temporary();
  const inputs = ['matrix/fm.ark', `labels/${labels}`, 'labels/weights.ark'].map(
    (name) => `ark:${path(name)}`,
  );
  const { log } = await runData(
    'get-weighted-egs',
    '--left-context=3',
    '--right-context=2',
    ...options,
    ...inputs,
    `${form}:${file('egs')}`,
  );
  return { log, written: readFileSync(file('egs')) };
}
