// How each input of the benchmark is made, in the working directory. A name stands for the same file in every job.
import { readFileSync, writeFileSync } from 'node:fs';
import { range } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import {
  featuresOf,
  labelsOf,
  recordingOf,
  spansOf,
  type Utterance,
  WIDTH,
  writeLines,
  writeRecordings,
  writeTable,
} from './corpus.ts';

/** A command line of the product or of another program, whose own inputs are made first; or a function. */
export type Maker = string | ((path: string, utterances: readonly Utterance[]) => void | Promise<void>);

const TICKS_PER_FRAME = 100_000;
/** A window of 25 ms reaches this many frames beyond its own. */
const WINDOW_OVERHANG = 2;
const seconds = (frames: number): string => (frames / 100).toFixed(2);

const lines =
  (linesOf: (utterance: Utterance) => string[], heading?: string): Maker =>
  (path, utterances) =>
    writeLines(path, utterances, linesOf, heading);

/** Three weighted classes a frame. */
const posteriorsOf = (utterance: Utterance): number[][][] =>
  labelsOf(utterance).map((label) => [0.625, 0.25, 0.125].map((weight, i) => [label + i, weight]));

export const INPUTS: Record<string, Maker> = {
  'fm.ark': (path, utterances) =>
    writeTable(path, utterances, (out, utterance) => out.matrix(featuresOf(utterance))),
  'cm.ark': 'copy-feats --compress fm.ark ark,scp:cm.ark,cm.scp',
  'cm2.ark': 'copy-feats --compress --compression-method 3 fm.ark cm2.ark',
  'cm3.ark': 'copy-feats --compress --compression-method 5 fm.ark cm3.ark',
  'text.ark': 'copy-feats fm.ark ark,t:text.ark',
  'cm.ark.gz': 'gzip -1k cm.ark',
  'shuffled.scp': (path) => {
    const entries = readFileSync('cm.scp', 'utf8').split(/(?<=\n)/);
    const order = new Random(1, 'list').permutation(entries.length);
    writeFileSync(path, Array.from(order, (line) => entries[line]).join(''));
  },
  'ali.ark': (path, utterances) =>
    writeTable(path, utterances, (out, utterance) => {
      for (const value of [utterance.frames, ...labelsOf(utterance)]) out.int(value);
    }),
  'ali.txt': lines((utterance) => [`${utterance.key} ${labelsOf(utterance).join(' ')}`]),
  'post.ark': (path, utterances) =>
    writeTable(path, utterances, (out, utterance) => {
      out.int(utterance.frames);
      for (const items of posteriorsOf(utterance)) {
        out.int(items.length);
        for (const [label, weight] of items) {
          out.int(label);
          out.real(weight);
        }
      }
    }),
  'post.txt': lines((utterance) => {
    const frames = posteriorsOf(utterance).map((items) => `[ ${items.flat().join(' ')} ]`);
    return [`${utterance.key} ${frames.join(' ')}`];
  }),
  'weights.ark': (path, utterances) =>
    writeTable(path, utterances, (out, { frames }) => out.vector(new Float32Array(frames).fill(0.5))),
  utt2spk: lines(({ key, speaker }) => [`${key} ${speaker}`]),
  'cmvn.txt': (path) => writeFileSync(path, `[\n${'1 '.repeat(WIDTH)}100\n${'300 '.repeat(WIDTH)}0 ]\n`),
  'egs.ark':
    'get-weighted-egs --left-context=5 --right-context=5 --keep-proportion=0.1 cm.ark ali.ark weights.ark egs.ark',
  htk: 'copy-feats fm.ark htk:htk',
  'htk.scp': lines(({ key }) => [`htk/${key}.htk`]),
  'htk.zip': 'zip -qr -1 htk.zip htk',
  'htk.tar': 'tar -cf htk.tar htk',
  'htk.conf': (path) => writeFileSync(path, 'TARGETKIND = USER_D_A_Z\n'),
  'ref.mlf': lines(
    (utterance) => [
      `"*/${utterance.key}.lab"`,
      ...spansOf(utterance).map(
        ({ start, end, name }) => `${start * TICKS_PER_FRAME} ${end * TICKS_PER_FRAME} ${name}`,
      ),
      '.',
    ],
    '#!MLF!#\n',
  ),
  npy: 'copy-feats fm.ark npy:npy',
  csv: 'copy-feats fm.ark csv:csv',
  'table.csv': lines(
    (utterance) => {
      const { data } = featuresOf(utterance);
      const cellsOf = (t: number): string[] =>
        Array.from(data.subarray(t * WIDTH, (t + 1) * WIDTH), (value) => value.toFixed(2));
      return labelsOf(utterance).map((label, t) => [utterance.key, ...cellsOf(t), label].join());
    },
    `key,${range(WIDTH).map((column) => `f${column}`)},label\n`,
  ),
  wav: writeRecordings,
  'wav.tar.gz': 'tar -czf wav.tar.gz wav',
  'long.wav': (path, utterances) => {
    const { firstFrame, frames } = utterances.at(-1)!;
    writeFileSync(path, recordingOf((firstFrame + frames) / 100, 8000));
  },
  segments: lines(({ key, firstFrame, frames }) => [
    `${key} long ${seconds(firstFrame)} ${seconds(firstFrame + frames + WINDOW_OVERHANG)}`,
  ]),
  'long.ctm': lines((utterance) =>
    spansOf(utterance).map(
      ({ start, end, name }) =>
        `long 1 ${seconds(utterance.firstFrame + start)} ${seconds(end - start)} ${name}`,
    ),
  ),
};

/** What has to be there before these, and that their makers do not name. */
export const NEEDS: Record<string, string> = { 'shuffled.scp': 'cm.ark', 'htk.scp': 'htk' };
