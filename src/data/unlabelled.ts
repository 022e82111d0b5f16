// Features with no labels, read just as training reads them.
import { UserError } from '../base/errors.ts';
import { firstNotFinite, type Matrix } from '../base/matrix.ts';
import { quote } from '../formats/kaldi/basic.ts';
import { EXAMPLE_FIELDS, examplesIn } from './buffer/layout.ts';
import { anywhere, SegmentPlanner } from './buffer/planner.ts';
import { gravestFirst } from './check/findings.ts';
import { MatchedSet } from './check/match.ts';
import { findingText } from './check/report-text.ts';
import { checkWidths, type Widths } from './check/verdict.ts';
import { ClassTable } from './class-table.ts';
import { buildIndex } from './index/build-index.ts';
import { fillReader, layOut, type Run } from './index/frame-reader.ts';
import type { SetFiles } from './set-files.ts';
import type { Fill, FillCapacity, Place, Reading } from './types.ts';

const FILL_FRAMES = 8192;
const NO_TARGETS: Matrix = { rows: 0, cols: 2, data: new Float32Array(0) };

export interface Utterance {
  readonly key: string;
  readonly frames: number;
  /** Seconds from one frame to the next. */
  readonly period: number;
  readonly place: Place;
}

/** Every frame of a set, in order. */
export class UnlabelledSet {
  readonly capacity: FillCapacity;
  readonly frames: number;
  readonly #set: MatchedSet;
  readonly #reading: Reading;
  readonly #planner: SegmentPlanner;

  /** An utterance that does not suit a model which takes `widths` is an error. Only `onUnreadable` lets any be left out. */
  static async open(
    files: SetFiles,
    widths: Widths,
    reading: Reading,
    batchSize: number,
  ): Promise<UnlabelledSet> {
    const index = await buildIndex(files, new ClassTable({}));
    if (index.contextLimit)
      throw new UserError('These are training examples, not utterances. Give the features.');
    if (index.keys.size === 0) {
      const paths = files.listed('features').map(({ path }) => path);
      throw new UserError(
        `There are no features in ${paths.join(' or ')}. Look at the log of the job that wrote them.`,
      );
    }
    const set = await MatchedSet.of(index, files, false);
    checkWidths(set, widths, 'the model takes');
    const faults = index.findings
      .list()
      .filter(({ severity, kind }) => severity !== 'note' && kind !== 'empty');
    const { onUnreadable } = files.setting;
    if (onUnreadable && faults.length === 1 && faults[0].kind === 'unreadable') {
      if (index.keys.size === 1) throw new UserError(faults[0].cases[0].detail);
      if (set.usable().length > 0) onUnreadable(faults.pop()!);
    }
    if (faults.length === 0) return new UnlabelledSet(set, reading, batchSize);
    throw new UserError(
      ['Not all the features can be used.', ...gravestFirst(faults).map(findingText)].join('\n'),
    );
  }

  private constructor(set: MatchedSet, reading: Reading, batchSize: number) {
    const { context, chunking = anywhere(batchSize) } = reading;
    const sizes = { context, chunking, batchSize, bufferSize: FILL_FRAMES };
    [this.#set, this.#reading] = [set, reading];
    this.#planner = new SegmentPlanner(set.lengths, sizes, (number) => set.index.keys.get(number));
    this.frames = set.lengths.reduce((total, length) => total + length, 0);
    this.capacity = { ...this.#planner.capacity, targets: 1 };
  }

  *utterances(): Generator<Utterance, void> {
    const { index, lengths } = this.#set;
    const stores = [...index.streams.values()];
    for (const [number, frames] of lengths.entries()) {
      if (!stores.some((store) => store.has(number))) continue;
      yield {
        key: index.keys.get(number),
        frames,
        period: index.periodOf(number),
        place: index.placeOf(number),
      };
    }
  }

  /** A fill stays valid until the next is asked for. */
  async *fills(): AsyncGenerator<Fill, void> {
    const { context, chunking } = this.#reading;
    const read = fillReader(this.#set.streams, context, this.capacity.rows);
    for (const parts of this.#planner.fills()) {
      const { runs, rows } = layOut(parts, context);
      const frames = await read(runs, rows);
      for (const matrix of frames.values()) this.#requireFinite(matrix, runs);
      const examples = examplesIn(runs, context);
      const segments = chunking && this.#planner.steps(parts);
      yield { count: examples.length / EXAMPLE_FIELDS, frames, examples, targets: NO_TARGETS, segments };
    }
  }

  #requireFinite({ cols, data }: Matrix, runs: readonly Run[]): void {
    const at = firstNotFinite(data);
    if (at < 0) return;
    const { utterance } = runs.findLast(({ row }) => row * cols <= at)!;
    const key = quote(this.#set.index.keys.get(utterance));
    throw new UserError(
      `The features of ${key} hold ${data[at]} in column ${at % cols}. Make them again, or remove it.`,
    );
  }
}
