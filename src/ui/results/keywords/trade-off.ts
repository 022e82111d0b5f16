// What a threshold costs in missed words and in false alarms.
import { countWhile, range, sum } from '../../../base/lists.ts';
import type { ClipVerdict } from '../../../engine/totals.ts';

export const LEAST_THRESHOLD = 0.1;
/** Thresholds are spaced evenly in log odds, since scores crowd towards 1. */
export const SCALE = { least: -2, most: 5, step: 0.05 };

/** Sound that has none of the words in it, and the score of each detection there. */
export interface OtherSound {
  readonly seconds: number;
  readonly scores: readonly number[];
}

export interface Point {
  readonly threshold: number;
  /** A word that is taken for another is missed too. */
  readonly missed: number;
  readonly falseAlarms: number;
}

export interface TradeOff {
  readonly words: number;
  /** Of other sound. */
  readonly seconds: number;
  /** One for each step of the scale. */
  readonly curve: readonly Point[];
  at(threshold: number): Point;
}

export function thresholdAt(logOdds: number): number {
  return Number((1 / (1 + Math.exp(-logOdds))).toFixed(5));
}

export function logOddsOf(threshold: number): number {
  return Math.log(threshold / (1 - threshold));
}

/** The clips of class 0 are other sound, each with one chance of a false alarm. */
export function tradeOffOf(clips: readonly ClipVerdict[], recordings: readonly OtherSound[]): TradeOff {
  const words = clips.filter(({ label }) => label > 0);
  const others = clips.filter(({ label }) => label === 0);
  const hits = Float64Array.from(words, ({ label, keyword, score }) =>
    keyword === label ? score : -1,
  ).sort();
  const alarms = Float64Array.from([
    ...others.map(({ score }) => score),
    ...recordings.flatMap(({ scores }) => scores),
  ]).sort();
  const at = (threshold: number): Point => ({
    threshold,
    missed: countWhile(hits, (score) => score < threshold),
    falseAlarms: alarms.length - countWhile(alarms, (score) => score < threshold),
  });
  const { least, most, step } = SCALE;
  return {
    words: words.length,
    seconds: sum([...others, ...recordings].map(({ seconds }) => seconds)),
    curve: range(Math.round((most - least) / step) + 1).map((i) => at(thresholdAt(least + i * step))),
    at,
  };
}

export function anHour(count: number, seconds: number): number {
  return seconds > 0 ? (3600 * count) / seconds : 0;
}

/** The mean of a Poisson count is below this with 95 % confidence, by Wilson and Hilferty's approximation. */
export function upperBound(count: number): number {
  const n = count + 1;
  return n * (1 - 1 / (9 * n) + 1.645 / (3 * Math.sqrt(n))) ** 3;
}
