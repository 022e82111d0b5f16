// A corpus of gigabytes, quickly written: a few utterances come again and again under new keys.
import { join } from 'node:path';
import { Random } from '../src/base/random.ts';
import { writeOutput } from '../src/node/output.ts';
import { ValueWriter } from '../src/formats/kaldi/value-writer.ts';

const WIDTH = 39;
const CLASSES = 136;
const COLUMN_COMPRESSION = 2;
const BLOCK_UTTERANCES = 100;

type Part = 'features' | 'labels';

/** The bytes after the keys of a few utterances. They average 250 frames, or 10 kB compressed. */
function samples(): Record<Part, Uint8Array>[] {
  const random = new Random(1, 'corpus');
  return Array.from({ length: 301 }, (_, i) => {
    const rows = 100 + i;
    const data = new Float32Array(rows * WIDTH).map(() => random.uniform() + random.uniform() - 1);
    const [features, labels] = [new ValueWriter(true), new ValueWriter(true)];
    features.compressedMatrix({ rows, cols: WIDTH, data }, COLUMN_COMPRESSION);
    labels.int(rows);
    for (let t = 0; t < rows; t++) labels.int((i + (t >> 2)) % CLASSES);
    return { features: features.take(), labels: labels.take() };
  });
}

export async function writeLargeCorpus(folder: string, utterances: number): Promise<Record<Part, string>> {
  const paths = { features: join(folder, 'features.ark'), labels: join(folder, 'labels.ark') };
  const pool = samples();
  for (const part of ['features', 'labels'] as const) {
    await writeOutput(paths[part], async (sink) => {
      const block: Uint8Array[] = [];
      for (let u = 0; u < utterances; u++) {
        block.push(Buffer.from(`speaker${u >> 8}-utterance${u} \0B`), pool[(u * 97) % pool.length][part]);
        if ((u + 1) % BLOCK_UTTERANCES === 0 || u + 1 === utterances)
          await sink.write(Buffer.concat(block.splice(0)));
      }
    });
  }
  return paths;
}
