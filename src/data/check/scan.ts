// The one pass over all values that the check makes.
import { withRoom } from '../../base/room.ts';
import { NO_CONTEXT } from '../index/feature-store.ts';
import { type FrameReader, layOut } from '../index/frame-reader.ts';
import { GROUP_VALUES, readingGroups } from '../index/groups.ts';
import { type Selected, withoutWeightless } from '../selection.ts';
import type { MatchedSet } from './match.ts';
import { Moments } from './moments.ts';
import type { Watch } from './report.ts';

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
  #set: MatchedSet;
  #values = new Float32Array(0);

  static async of(
    set: MatchedSet,
    utterances: Int32Array,
    classes: number,
    task: string,
    watch: Watch,
  ): Promise<Scan> {
    const scan = new Scan(set, classes);
    let done = 0;
    for (const group of readingGroups(set, utterances)) {
      watch.signal?.throwIfAborted();
      const selected = await set.select(group);
      for (const [name, stream] of set.streams) await scan.#addFrames(stream, scan.moments.get(name)!, group);
      group.forEach(
        (utterance, i) => set.index.isSkipped(utterance) || scan.#addLabels(utterance, selected[i]),
      );
      watch.onProgress?.({ task, fraction: (done += group.length) / utterances.length });
    }
    scan.utterances = utterances.filter((utterance) => !set.index.isSkipped(utterance));
    return scan;
  }

  private constructor(set: MatchedSet, classes: number) {
    this.#set = set;
    this.histogram = new Float64Array(classes);
    for (const [name, stream] of set.streams) this.moments.set(name, new Moments(stream.width));
  }

  async #addFrames(stream: FrameReader, moments: Moments, group: number[]): Promise<void> {
    const { index, lengths } = this.#set;
    const { width } = stream;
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
      await stream.read(runs, NO_CONTEXT, this.#values);
      for (const { utterance, row, count } of runs) {
        const frames = this.#values.subarray(row * width, (row + count) * width);
        if (!moments.add(frames) && !index.isSkipped(utterance)) {
          const at = frames.findIndex((value) => !Number.isFinite(value));
          index.skip(
            utterance,
            'not-finite',
            `frame ${first + Math.floor(at / width)}, column ${at % width} is ${frames[at]}`,
          );
        }
        if (first + count === lengths[utterance]) moments.endUtterance(!index.isSkipped(utterance));
      }
    }
  }

  #addLabels(utterance: number, selected: Selected): void {
    const { index, lengths } = this.#set;
    const length = lengths[utterance];
    const { frames, labels } = withoutWeightless(selected);
    const { starts, classes, weights } = labels;
    this.frames += length;
    this.seconds += length * index.periodOf(utterance);
    this.examples += frames.length;
    for (const t of frames) {
      for (let item = starts[t]; item < starts[t + 1]; item++) this.histogram[classes[item]] += weights[item];
      this.targets += starts[t + 1] - starts[t];
      this.mostTargets = Math.max(this.mostTargets, starts[t + 1] - starts[t]);
    }
    if (frames.length === length) return;
    let unlabelled = 0;
    for (let t = 0; t < length; t++) if (starts[t] === starts[t + 1]) unlabelled++;
    if (unlabelled > 0)
      index.findings.add('unlabelled', index.keys.get(utterance), `${unlabelled} of ${length} frames`);
  }
}
