// Tells from a whole set's labels that they are not what they were given as, or not on the features' clock.
import { counted } from '../../base/units.ts';
import { TICKS_PER_SECOND } from '../../formats/htk/features.ts';
import type { TimedLabel } from '../../formats/spans.ts';
import { LabelFault } from '../class-table.ts';
import type { Timing } from '../frame-labels.ts';
import type { Labels } from '../importer.ts';

/** Words and phones last longer than this many frames. Alignments at a third of the frame rate do not. */
const FRAMES_PER_WORD = 4;
/** Labels that end this many times later than their audio are not merely rounded. */
const LATEST_END = 1.2;
/** An alignment, which starts at 0 and has no gaps, should reach the end. 16 kHz read as 22.05 kHz reaches 73 %. */
const EARLIEST_END = 0.75;
/** Labels with gaps may end early, but hardly in the first half of nearly every utterance. */
const FIRST_HALF = 0.55;
const NEARLY_ALL = 0.9;
/** A misfit of fewer frames says nothing about the clock. */
const SLACK_FRAMES = 10;

export class LabelEvidence {
  #sequences = 0;
  #transcripts = 0;
  #timed = 0;
  #misplaced = 0;
  #early = 0;
  #examples: { transcript?: string; timing?: string } = {};
  readonly #checksTimes: boolean;

  constructor(checksTimes: boolean) {
    this.#checksTimes = checksTimes;
  }

  /** Throws a `LabelFault` if their times cannot be those of this utterance. */
  add(key: string, labels: Labels, timing: Timing): void {
    if (labels.kind === 'frames') this.#addSequence(key, labels.classes, timing.frames);
    if (labels.kind === 'timed' && labels.spans.length > 0 && this.#checksTimes)
      this.#addSpans(key, labels.spans, timing);
  }

  /** An example, if most of the labels are a few words or phones for many frames. */
  get transcripts(): string | undefined {
    return 2 * this.#transcripts > this.#sequences ? this.#examples.transcript : undefined;
  }

  /** An example, if the times of the set as a whole are off. Those that happen to fit are then no better. */
  get wrongClock(): string | undefined {
    const isWrong = 2 * this.#misplaced >= this.#timed || this.#early >= NEARLY_ALL * this.#timed;
    return isWrong ? this.#examples.timing : undefined;
  }

  #addSequence(key: string, classes: ArrayLike<number | string>, frames: number): void {
    const { length } = classes;
    if (length > 0) this.#sequences++;
    if (length === 0 || length * FRAMES_PER_WORD > frames) return;
    let repeats = 0;
    for (let i = 1; i < length; i++) if (classes[i] === classes[i - 1]) repeats++;
    if (repeats > 1 && 3 * repeats > length) return;
    this.#transcripts++;
    this.#examples.transcript ??= `${key} has ${counted(length, 'label')} for ${frames} frames`;
  }

  #addSpans(key: string, spans: readonly TimedLabel[], { frames, period }: Timing): void {
    const frameSeconds = period / TICKS_PER_SECOND;
    const length = frames * frameSeconds;
    let [end, covered] = [0, 0];
    for (const span of spans) [end, covered] = [Math.max(end, span.end), covered + span.end - span.start];
    this.#timed++;
    if (Math.abs(end - length) <= SLACK_FRAMES * frameSeconds) return;
    const isAlignment = spans.length > 2 && end - covered < frameSeconds;
    const isMisplaced = end > LATEST_END * length || (isAlignment && end < EARLIEST_END * length);
    const isEarly = end < FIRST_HALF * length;
    if (!isMisplaced && !isEarly) return;
    const detail = `the labels end at ${end.toFixed(2)} s, and the features at ${length.toFixed(2)} s`;
    this.#examples.timing ??= `in ${key} ${detail}`;
    if (isEarly) this.#early++;
    if (!isMisplaced) return;
    this.#misplaced++;
    throw new LabelFault('misplaced', detail);
  }
}
