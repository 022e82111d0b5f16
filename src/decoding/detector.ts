// Finds keywords in a keyword model's scores as they arrive. How the rows are cut into pieces changes nothing.
import { range, sum } from '../base/lists.ts';
import { argmax, type Matrix } from '../base/matrix.ts';

export interface Detection {
  readonly label: string;
  /** In seconds. */
  readonly start: number;
  readonly duration: number;
  /** From 0 to 1: the word's posterior, had it been a clip of its own. */
  readonly score: number;
}

// The figures below were chosen on streams of digits and of phrases, in quiet and in noise.

/** In seconds. A word is a peak of the evidence, smoothed so far to either side, with no higher one within `APART`. */
const [SMOOTHING, APART] = [0.18, 0.12];
/** In seconds. The rows this near to the peak give the word's score and its loudness. */
const NEAR = 0.2;
/** Two peaks of one keyword are one word, unless a pause parts them or the evidence falls to this share between. */
const DIP = 0.85;
/** With no pause between, any peak is part of another's word if it has less than this share of its height. */
const OWN_SHARE = 0.55;
/** In seconds: the least and the most that a word lasts on either side of its peak, and the pause that ends it. */
const [SHORTEST, LONGEST, PAUSE] = [0.06, 0.6, 0.14];
/** A word's sound rises this share of the way from its surroundings to its loudest, and to within so many nepers of that. */
const [LEAST_RISE, LOUDNESS_RANGE] = [0.2, 9];
/** The share of the rows around a word, the quietest, that is taken for noise. */
const NOISE_SHARE = 0.25;

interface Row {
  /** Each class's score, less that of the first. */
  readonly margins: Float32Array;
  /** The softplus of each keyword's margin, so that how far a silence lies under 0 counts for nothing. */
  readonly evidence: Float32Array;
  readonly energies: Float32Array;
}

/** A row with the keyword that has the most evidence around it, and how much. */
interface SmoothedRow extends Row {
  readonly keyword: number;
  readonly height: number;
}

/** How far each row stands out from the noise, and the least that counts as sound. */
interface Loudness {
  of(row: number): number;
  readonly least: number;
}

export class Detector {
  readonly #classes: readonly string[];
  readonly #period: number;
  readonly #threshold: number;
  readonly #given: Row[] = [];
  /** The first of those, as far as their neighbours have come. */
  readonly #rows: SmoothedRow[] = [];
  /** The rows that were let go, and the first of those held that is not judged yet. */
  #dropped = 0;
  #next = 0;

  /** The first class is never detected. `period` is the seconds from one row to the next. */
  constructor(classes: readonly string[], period: number, threshold: number) {
    [this.#classes, this.#period, this.#threshold] = [classes, period, threshold];
  }

  /** A row has the score of each class, and then log energies. The threshold only leaves detections out. */
  push({ rows, cols, data }: Matrix, last: boolean): Detection[] {
    for (let t = 0; t < rows; t++)
      this.#given.push(rowFrom(data.slice(t * cols, (t + 1) * cols), this.#classes.length));
    const reach = this.#rowsIn(SMOOTHING);
    while (this.#rows.length < this.#given.length - (last ? 0 : reach))
      this.#rows.push(smoothed(this.#given, this.#rows.length, reach));
    const found: Detection[] = [];
    for (const end = this.#rows.length - (last ? 0 : this.#rowsIn(NEAR)); this.#next < end; this.#next++) {
      const word = this.#wordAt(this.#next, last);
      if (word === 'unfinished') break;
      if (word) found.push(word);
    }
    const spent = this.#rows.splice(0, Math.max(0, this.#next - this.#rowsIn(LONGEST))).length;
    this.#given.splice(0, spent);
    this.#dropped += spent;
    this.#next -= spent;
    return found;
  }

  #wordAt(t: number, last: boolean): Detection | 'unfinished' | undefined {
    const rows = this.#rows;
    const { keyword, height } = rows[t];
    const beats = (u: number): boolean => rows[u].height > height || (rows[u].height === height && u < t);
    if (this.#between(t, APART, APART).some(beats)) return undefined;
    // As in a clip, each class counts with its highest score.
    const own = this.#between(t, NEAR, NEAR).filter((u) => rows[u].keyword === keyword);
    const peaks = this.#classes.map((_, k) => Math.max(...own.map((u) => rows[u].margins[k])));
    const score = 1 / sum(peaks.map((peak) => Math.exp(peak - peaks[keyword])));
    if (!(score >= this.#threshold)) return undefined;

    const loudness = this.#loudnessAround(t);
    const [before, after] = [this.#sideOf(t, -1, loudness), this.#sideOf(t, 1, loudness)];
    if (before.isOutdone || after.isOutdone) return undefined;
    if (after.isOpen && !last) return 'unfinished';
    const start = (this.#dropped + before.edge) * this.#period;
    return {
      label: this.#classes[keyword],
      start,
      duration: (after.edge + 1 - before.edge) * this.#period,
      score,
    };
  }

  /** Follows the sound from a peak, to a pause or to the quietest row before the next word. It is open if the rows run out first. */
  #sideOf(
    t: number,
    step: number,
    loudness: Loudness,
  ): { edge: number; isOutdone: boolean; isOpen: boolean } {
    const rows = this.#rows;
    const { keyword, height } = rows[t];
    const [near, shortest, longest, pause] = [NEAR, SHORTEST, LONGEST, PAUSE].map((time) =>
      this.#rowsIn(time),
    );
    // Distances from the peak: of the latest sound, of the last before the quietest row, and of where the word must end.
    let [sounding, beforeQuietest, limit] = [0, 0, longest];
    let [quietest, hasDipped, isOutdone, isOpen] = [Infinity, false, false, false];
    for (let d = 1; d <= longest && (d <= near || d - sounding <= pause); d++) {
      const u = t + step * d;
      if ((isOpen = !rows[u])) break;
      const other = rows[u].height;
      hasDipped ||= rows[u].keyword !== keyword || other < DIP * height;
      isOutdone ||= (hasDipped ? OWN_SHARE * other : other) > height;
      const level = loudness.of(u);
      if (d > shortest && level < quietest) [quietest, beforeQuietest] = [level, sounding];
      const isAnother = rows[u].keyword !== keyword || (hasDipped && other > rows[u - step].height);
      if (isAnother && other > OWN_SHARE * height)
        limit = Math.min(limit, Math.max(shortest, beforeQuietest));
      if (d <= shortest || (d - sounding <= pause && level >= loudness.least)) sounding = d;
    }
    return { edge: t + step * Math.min(sounding, limit), isOutdone, isOpen };
  }

  /** Each band counts by its rise over the noise in it, so that a word shows in whichever bands are clear. */
  #loudnessAround(t: number): Loudness {
    const rows = this.#rows;
    const around = this.#between(t, LONGEST, NEAR);
    const quiet = around
      .map((u) => ({ energies: rows[u].energies, total: sum([...rows[u].energies]) }))
      .sort((a, b) => a.total - b.total)
      .slice(0, Math.ceil(NOISE_SHARE * around.length));
    const noise = rows[t].energies.map(
      (_, band) => sum(quiet.map(({ energies }) => energies[band])) / quiet.length,
    );
    const of = (u: number): number =>
      Math.log(rows[u].energies.reduce((total, energy, band) => total + Math.exp(energy - noise[band]), 0));
    const [floor, top] = [Math.min(...around.map(of)), Math.max(...this.#between(t, NEAR, NEAR).map(of))];
    return { of, least: Math.max(floor + LEAST_RISE * (top - floor), top - LOUDNESS_RANGE) };
  }

  /** The rows that there are from so many seconds before `t` to so many after. */
  #between(t: number, before: number, after: number): number[] {
    const first = Math.max(0, t - this.#rowsIn(before));
    return range(Math.min(this.#rows.length, t + this.#rowsIn(after) + 1) - first, first);
  }

  #rowsIn(seconds: number): number {
    return Math.max(1, Math.round(seconds / this.#period));
  }
}

function rowFrom(values: Float32Array, classes: number): Row {
  const margins = values.subarray(0, classes).map((score) => score - values[0]);
  const evidence = margins.subarray(1).map((margin) => Math.log1p(Math.exp(margin)));
  return { margins, evidence, energies: values.subarray(classes) };
}

/** The weights form a triangle, so that a spike stays where it is and a plateau gets its peak in the middle. */
function smoothed(rows: readonly Row[], t: number, reach: number): SmoothedRow {
  const sums = new Float64Array(rows[t].evidence.length);
  for (let u = Math.max(0, t - reach); u <= t + reach && u < rows.length; u++) {
    const weight = (reach + 1 - Math.abs(u - t)) / (reach + 1) ** 2;
    for (let k = 0; k < sums.length; k++) sums[k] += weight * rows[u].evidence[k];
  }
  const best = argmax(sums);
  return { ...rows[t], keyword: best + 1, height: sums[best] };
}
