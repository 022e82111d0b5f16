// Fills of the SGD buffer as files, like Kaldi's egs. They are written once, so that a job never opens the corpus.
import { join } from 'node:path';
import { sum } from '../../base/lists.ts';
import type { Matrix } from '../../base/matrix.ts';
import { Random } from '../../base/random.ts';
import { permute } from '../../data/buffer/corpus.ts';
import { EXAMPLE_FIELDS } from '../../data/buffer/layout.ts';
import { countedIn, type Segment } from '../../data/buffer/planner.ts';
import type { Fill, SgdBuffer } from '../../data/types.ts';
import type { Project } from '../../train/project.ts';
import { showTask } from '../status.ts';
import { readParcel, writeParcel } from './parcel.ts';

/** A segment, and where its examples start in its file. */
export interface StoredSegment extends Segment {
  readonly cursor: number;
}

export interface ExampleFile {
  readonly number: number;
  readonly path: string;
  readonly count: number;
  /** For a network that looks along time. */
  readonly segments?: readonly StoredSegment[];
}

/** Some of a file's examples, counted in the order that they have in one epoch. */
export interface Portion {
  readonly file: Omit<ExampleFile, 'segments'>;
  readonly first: number;
  readonly count: number;
  /** Step by step. */
  readonly segments?: readonly (readonly StoredSegment[])[];
}

interface Header {
  readonly streams: { name: string; rows: number; cols: number }[];
}

export async function writeExamples(
  folder: string,
  buffer: SgdBuffer,
  epoch: number,
): Promise<ExampleFile[]> {
  const files: ExampleFile[] = [];
  let written = 0;
  for await (const fill of buffer.fills(epoch)) {
    let end = 0;
    const segments = fill.segments
      ?.flat()
      .map((segment) => ({ ...segment, cursor: (end += segment.count) - segment.count }));
    const file = {
      number: files.length,
      path: join(folder, `examples.${files.length}`),
      count: fill.count,
      segments,
    };
    const streams = Array.from(fill.frames, ([name, { rows, cols }]) => ({ name, rows, cols }));
    await writeParcel(file.path, { streams } satisfies Header, blocksOf(fill));
    files.push(file);
    showTask({
      task: 'Writing the examples for the jobs',
      fraction: (written += countedIn(fill)) / buffer.examples,
    });
  }
  return files;
}

function* blocksOf({ frames, examples, targets }: Fill): Generator<Float32Array> {
  for (const { data } of frames.values()) yield data;
  yield new Float32Array(examples.buffer, examples.byteOffset, examples.length);
  yield targets.data;
}

/** A fill for each portion. Every job shuffles a file in the same way, which changes with the epoch. */
export async function* readExamples(
  portions: readonly Portion[],
  { seed, batching }: Project,
  epoch: number,
): AsyncGenerator<Fill, void> {
  for (const { file, first, count, segments } of portions) {
    yield readParcel(file.path, async ({ streams }: Header, nextBlock) => {
      const frames = new Map<string, Matrix>();
      for (const { name, rows, cols } of streams) frames.set(name, { rows, cols, data: await nextBlock() });
      const all = new Int32Array((await nextBlock()).buffer);
      if (batching.shuffleFrames && !segments)
        permute(all.slice(), new Random(seed, 'frames', epoch, file.number).permutation(file.count), all);
      const examples = examplesOf(all, segments?.flat() ?? [{ cursor: first, count }]);
      const data = await nextBlock();
      return { count, frames, examples, targets: { rows: data.length / 2, cols: 2, data }, segments };
    });
  }
}

function examplesOf(all: Int32Array, runs: readonly Pick<StoredSegment, 'cursor' | 'count'>[]): Int32Array {
  const examples = new Int32Array(EXAMPLE_FIELDS * sum(runs.map(({ count }) => count)));
  let at = 0;
  for (const { cursor, count } of runs) {
    examples.set(all.subarray(EXAMPLE_FIELDS * cursor, EXAMPLE_FIELDS * (cursor + count)), at);
    at += EXAMPLE_FIELDS * count;
  }
  return examples;
}
