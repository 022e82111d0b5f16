// Seeded Kaldi archives to train the nets on: compressed features, and alignments that use every class.
import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { zeros } from '../src/base/matrix.ts';
import { Random } from '../src/base/random.ts';
import { ValueWriter } from '../src/formats/kaldi/value-writer.ts';
import type { Net } from '../src/analysis/benchmark.ts';
import { classesOf } from './nets.ts';

/** Spliced with five frames on either side, this makes the nets' 429 inputs. */
export const FEATURE_WIDTH = 39;
const COLUMN_COMPRESSION = 2;
/** One to five seconds. */
const UTTERANCE_FRAMES = { least: 100, spread: 400 };
const FRAMES_PER_STATE = 3;

export interface Corpus {
  readonly folder: string;
  readonly features: string;
  readonly labels: string;
}

/** Writes at least this many frames into a new folder within `parent`. */
export async function writeCorpus(parent: string, net: Net, frames: number): Promise<Corpus> {
  const random = new Random(1, 'corpus');
  const [matrices, alignments]: Uint8Array[][] = [[], []];
  const writer = new ValueWriter(true);
  for (let first = 0, utterance = 0; first < frames; utterance++) {
    const key = Buffer.from(`utterance${String(utterance).padStart(6, '0')} \0B`);
    const matrix = zeros(UTTERANCE_FRAMES.least + random.below(UTTERANCE_FRAMES.spread), FEATURE_WIDTH);
    random.fillUniform(matrix.data, -1, 1);
    writer.compressedMatrix(matrix, COLUMN_COMPRESSION);
    matrices.push(key, writer.take().slice());
    writer.int(matrix.rows);
    for (let t = 0; t < matrix.rows; t++) writer.int(Math.floor(first++ / FRAMES_PER_STATE) % classesOf(net));
    alignments.push(key, writer.take().slice());
  }
  const folder = await mkdtemp(join(parent, `${net}-`));
  const [features, labels] = [join(folder, 'feats.ark'), join(folder, 'ali.pdf.ark')];
  await writeFile(features, Buffer.concat(matrices));
  await writeFile(labels, Buffer.concat(alignments));
  return { folder, features, labels };
}
