import { UserError } from '../../base/errors.ts';
import type { ArchiveWriter } from '../../formats/kaldi/archive-writer.ts';
import { quote } from '../../formats/kaldi/basic.ts';
import {
  contextRows,
  type DiscriminativeExample,
  readDiscriminativeExample,
  writeDiscriminativeExample,
} from '../../formats/kaldi/degs.ts';
import type { InputFiles } from '../files/input-files.ts';
import { readTable } from '../kaldi/table.ts';
import { orderLattice } from './lattice-order.ts';
import { merge } from './merge.ts';
import { type Combining, packFirstFit } from './packing.ts';

export interface Discard {
  readonly key: string;
  readonly length: number;
}

/** Lengths are rows, context included. */
export interface CombineReport {
  /** How many examples of each length were read and written. */
  readonly before: Map<number, number>;
  readonly after: Map<number, number>;
  read: number;
  written: number;
  readonly discarded: Discard[];
}

type Keyed = DiscriminativeExample & { readonly key: string };

/** Does what nnet-combine-egs-discriminative does, with one batch in memory at a time. */
export async function combineExamples(
  paths: readonly string[],
  inputs: InputFiles,
  archive: ArchiveWriter,
  { maxLength, hardMaxLength, batchSize }: Combining,
  onProgress?: (read: number) => void,
): Promise<CombineReport> {
  if (hardMaxLength < maxLength) {
    throw new UserError(
      `The hard maximum length (${hardMaxLength}) is below the maximum length (${maxLength}), so combined ` +
        'examples would be discarded. Raise the one or lower the other.',
    );
  }
  const report: CombineReport = { before: new Map(), after: new Map(), read: 0, written: 0, discarded: [] };
  const writeBatch = async (batch: Keyed[]): Promise<void> => {
    for (const group of packFirstFit(batch, maxLength, ({ frames }) => frames.rows, kindOf)) {
      // Only an example that is alone can be longer than the maximum.
      const [{ key, frames }] = group;
      if (frames.rows > hardMaxLength) {
        report.discarded.push({ key, length: frames.rows });
        continue;
      }
      const merged = merge(group);
      tally(report.after, merged);
      await archive.write(String(report.written++), (out) => writeDiscriminativeExample(out, merged));
    }
  };
  const batch: Keyed[] = [];
  for await (const example of soundExamples(paths, inputs)) {
    report.read++;
    onProgress?.(report.read);
    tally(report.before, example);
    if (batch.push(example) === batchSize) await writeBatch(batch.splice(0));
  }
  await writeBatch(batch);
  return report;
}

/** A faulty lattice would spoil all that are merged with it, so it stops the work. */
async function* soundExamples(paths: readonly string[], inputs: InputFiles): AsyncGenerator<Keyed, void> {
  for (const path of paths) {
    const file = await inputs.open(path);
    for await (const { key, value } of readTable(file, inputs, readDiscriminativeExample)) {
      const fault = orderLattice(value.lattice, value.alignment.length);
      if (typeof fault === 'string')
        throw new UserError(`${file.name}, example ${quote(key)}: ${fault}. Remove it, or make it again.`);
      yield Object.assign(value, { key });
    }
  }
}

/** A merged example has one weight, one context and one width. */
function kindOf(example: DiscriminativeExample): string {
  const { weight, leftContext, frames, constants } = example;
  return `${weight} ${leftContext} ${contextRows(example)} ${frames.cols} ${constants.length}`;
}

function tally(counts: Map<number, number>, { frames }: DiscriminativeExample): void {
  counts.set(frames.rows, (counts.get(frames.rows) ?? 0) + 1);
}
