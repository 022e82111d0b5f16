// The pass over all values that the check makes.
import { digest, digestOfText } from '../../base/digest.ts';
import { withRoom } from '../../base/room.ts';
import { Columns } from '../index/columns.ts';
import { NO_CONTEXT } from '../index/feature-store.ts';
import { type FrameReader, layOut } from '../index/frame-reader.ts';
import { GROUP_VALUES, readingGroups } from '../index/groups.ts';
import { type Selected, withoutWeightless } from '../selection.ts';
import { mayCoincide } from './copies.ts';
import type { MatchedSet } from './match.ts';
import { Moments } from './moments.ts';
import type { Watch } from './report.ts';
import { type Bounds, Distances, MOST_WILD } from './wild.ts';

/** In place of an utterance's class. */
export const [SEVERAL_CLASSES, NO_CLASS] = [-1, -2];

export interface ScanOptions extends Watch {
  readonly classes: number;
  readonly task: string;
}

/** What a buffer needs to know of its utterances. */
export type ScanSummary = Pick<
  Scan,
  'utterances' | 'frames' | 'examples' | 'targets' | 'mostTargets' | 'oneLabelEach' | 'soleClassOf'
>;

/** Of two parts of one set together. */
export function summaryOfBoth(a: ScanSummary, b: ScanSummary): ScanSummary {
  const ofSecond = new Set(b.utterances);
  return {
    utterances: Int32Array.from([...a.utterances, ...b.utterances]).sort(),
    frames: a.frames + b.frames,
    examples: a.examples + b.examples,
    targets: a.targets + b.targets,
    mostTargets: Math.max(a.mostTargets, b.mostTargets),
    oneLabelEach: a.oneLabelEach && b.oneLabelEach,
    soleClassOf: (utterance) => (ofSecond.has(utterance) ? b : a).soleClassOf(utterance),
  };
}

/** What the usable utterances of a list hold. */
export class Scan {
  /** Those that passed, by their numbers in the index. */
  utterances: Int32Array = new Int32Array(0);
  frames = 0;
  seconds = 0;
  /** Frames that are selected and have a label. */
  examples = 0;
  /** Weighted classes: in all the examples, and the most in one. */
  targets = 0;
  mostTargets = 0;
  readonly histogram: Float64Array;
  readonly moments = new Map<string, Moments>();
  /** By an utterance's number in the index. */
  readonly facts = new Columns({
    /** Digests: of the first stream as it is stored, of the other streams, and of the examples' labels. */
    content: Float64Array,
    otherStreams: Float64Array,
    labels: Float64Array,
    soleClass: Int32Array,
    unlabelled: Int32Array,
  });
  readonly #set: MatchedSet;
  readonly #distances = new Map<string, Distances>();
  /** Utterances that break them are left out of this scan, and listed. */
  readonly #bounds: ReadonlyMap<string, Bounds | undefined>;
  readonly #wild = new Map<number, string>();
  #wildFrames = 0;
  #values = new Float32Array(0);

  static of(set: MatchedSet, utterances: Int32Array, options: ScanOptions): Promise<Scan> {
    return new Scan(set, options.classes).#read(utterances, options);
  }

  private constructor(set: MatchedSet, classes: number, bounds = new Map<string, Bounds | undefined>()) {
    this.#set = set;
    this.#bounds = bounds;
    this.histogram = new Float64Array(classes);
    for (const [name, stream] of set.streams) this.moments.set(name, new Moments(stream.width));
  }

  /** Skips the utterances that have wild values. Only if there are any is the set read again. */
  async withoutWild(options: ScanOptions): Promise<Scan> {
    const bounds = new Map(Array.from(this.#distances, ([name, distances]) => [name, distances.bounds()]));
    if (![...bounds.values()].some(Boolean)) return this;
    const tame = await new Scan(this.#set, options.classes, bounds).#read(this.utterances, options);
    // Columns that each mark a rare event look wild one by one, but not together.
    if (tame.#wildFrames > MOST_WILD * this.frames) return this;
    for (const [utterance, detail] of tame.#wild) this.#set.index.skip(utterance, 'wild', detail);
    return tame;
  }

  /** Takes out the utterances of a smaller scan. */
  remove(part: Scan): void {
    const isGone = new Uint8Array(this.#set.lengths.length);
    for (const utterance of part.utterances) isGone[utterance] = 1;
    this.utterances = this.utterances.filter((utterance) => !isGone[utterance]);
    for (const total of ['frames', 'seconds', 'examples', 'targets'] as const) this[total] -= part[total];
    part.histogram.forEach((weight, label) => (this.histogram[label] -= weight));
    for (const [name, moments] of this.moments) moments.remove(part.moments.get(name)!);
  }

  soleClassOf(utterance: number): number {
    return this.facts.get(utterance, 'soleClass');
  }

  /** Whether the task is to tell whole utterances apart: each has one class, and they are not single frames. */
  get oneLabelEach(): boolean {
    const isPlain = (utterance: number): boolean =>
      this.facts.get(utterance, 'soleClass') !== SEVERAL_CLASSES;
    return this.frames > this.utterances.length && this.utterances.every(isPlain);
  }

  async #read(utterances: Int32Array, { task, signal, onProgress }: ScanOptions): Promise<Scan> {
    const set = this.#set;
    let done = 0;
    for (const group of readingGroups(set, utterances)) {
      signal?.throwIfAborted();
      const selected = await set.select(group);
      for (const [name, stream] of set.streams) await this.#addFrames(name, stream, group);
      group.forEach((utterance, i) => this.#passes(utterance) && this.#addLabels(utterance, selected[i]));
      onProgress?.({ task, fraction: (done += group.length) / utterances.length });
    }
    this.utterances = utterances.filter((utterance) => this.#passes(utterance));
    this.#values = new Float32Array(0);
    return this;
  }

  #passes(utterance: number): boolean {
    return !this.#set.index.isSkipped(utterance) && !this.#wild.has(utterance);
  }

  async #addFrames(name: string, stream: FrameReader, group: number[]): Promise<void> {
    const { lengths, streams } = this.#set;
    const { width } = stream;
    const isFirst = name === streams.keys().next().value;
    const onStored = (utterance: number, stored: Float32Array): void =>
      this.#digest(utterance, stored, isFirst);
    // Only an utterance that is a group on its own can take more than one step.
    const step = Math.ceil(GROUP_VALUES / width);
    for (let first = 0; first < lengths[group[0]]; first += step) {
      const parts = group.map((utterance) => ({
        utterance,
        first,
        count: Math.min(step, lengths[utterance] - first),
      }));
      const { runs, rows } = layOut(parts, NO_CONTEXT);
      this.#values = withRoom(this.#values, rows * width);
      await stream.read(runs, NO_CONTEXT, this.#values, onStored);
      if (!this.#distances.has(name))
        this.#distances.set(name, new Distances(width, this.#values.subarray(0, rows * width)));
      for (const { utterance, row, count } of runs) {
        this.#addValues(name, utterance, first, this.#values.subarray(row * width, (row + count) * width));
        if (first + count === lengths[utterance])
          this.moments.get(name)!.endUtterance(this.#passes(utterance));
      }
    }
  }

  /** `frames` start at the utterance's frame `first`. */
  #addValues(name: string, utterance: number, first: number, frames: Float32Array): void {
    const moments = this.moments.get(name)!;
    const describe = (at: number): string =>
      `frame ${first + Math.floor(at / moments.width)}, column ${at % moments.width} is ${Number(frames[at].toPrecision(7))}`;
    if (!moments.add(frames)) {
      const at = frames.findIndex((value) => !Number.isFinite(value));
      if (at >= 0) this.#set.index.skip(utterance, 'not-finite', describe(at));
    } else if (this.#bounds.size === 0) {
      this.#distances.get(name)!.add(frames);
    } else {
      const breaches = this.#bounds.get(name)?.breaches(frames) ?? [];
      this.#wildFrames += breaches.length;
      if (breaches.length > 0 && !this.#wild.has(utterance)) this.#wild.set(utterance, describe(breaches[0]));
    }
  }

  #digest(utterance: number, stored: Float32Array, isFirstStream: boolean): void {
    const { facts } = this;
    const { index, lengths } = this.#set;
    if (!isFirstStream)
      return facts.set(utterance, { otherStreams: digest(stored, facts.get(utterance, 'otherStreams')) });
    // Rows that may be equal by chance are the same only under the same key.
    const needsKey = lengths[utterance] === 1 && mayCoincide(stored);
    const before = needsKey ? digestOfText(index.keys.get(utterance)) : facts.get(utterance, 'content');
    facts.set(utterance, { content: digest(stored, before) });
  }

  #addLabels(utterance: number, selected: Selected): void {
    const { index, lengths } = this.#set;
    const length = lengths[utterance];
    const { frames, labels } = withoutWeightless(selected);
    const { starts, classes, weights } = labels;
    this.frames += length;
    this.seconds += length * index.periodOf(utterance);
    this.examples += frames.length;
    let soleClass = frames.length > 0 ? classes[starts[frames[0]]] : NO_CLASS;
    for (const t of frames) {
      for (let item = starts[t]; item < starts[t + 1]; item++) {
        this.histogram[classes[item]] += weights[item];
        if (classes[item] !== soleClass) soleClass = SEVERAL_CLASSES;
      }
      this.targets += starts[t + 1] - starts[t];
      this.mostTargets = Math.max(this.mostTargets, starts[t + 1] - starts[t]);
    }
    let unlabelled = 0;
    for (let t = 0; frames.length < length && t < length; t++) if (starts[t] === starts[t + 1]) unlabelled++;
    const ofLabels = digest(weights, digest(classes, digest(starts, digest(frames))));
    this.facts.set(utterance, { labels: ofLabels, soleClass, unlabelled });
  }
}
