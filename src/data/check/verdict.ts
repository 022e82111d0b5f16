// Findings about a set as a whole.
import { sum } from '../../base/lists.ts';
import { formatCount, formatPercent } from '../../base/units.ts';
import type { DataConfig } from '../config.ts';
import type { Classes } from '../types.ts';
import type { MatchedSet } from './match.ts';
import type { Scan } from './scan.ts';

export type Widths = Readonly<Record<string, number>>;

export function widthsOf(set: MatchedSet): Widths {
  return Object.fromEntries(Array.from(set.streams, ([name, { width }]) => [name, width]));
}

export function judgeLabels({ index }: MatchedSet, check: DataConfig['check']): void {
  const looks = index.transitionEvidence.looksLikeTransitionIds;
  if (!check.transitionIds || looks === undefined || looks === index.classes.takesTransitionIds) return;
  if (looks) index.findings.add('transition-ids');
  else index.findings.add('not-transition-ids', undefined, 'they lack the pattern of self-loops and exits');
}

/** `owner` says whose widths are expected, as in "the model takes". */
export function judgeWidths(set: MatchedSet, expected: Widths, owner: string): void {
  for (const [name, width] of Object.entries(expected)) {
    const stream = set.streams.get(name);
    if (set.streams.size === 0 || stream?.width === 0 || stream?.width === width) continue;
    const widening = stream ? stream.width / stream.storedWidth : 1;
    const found = stream ? `the stream "${name}" has ${stream.storedWidth}` : `there is no stream "${name}"`;
    const deltas = widening > 1 ? ' before the deltas that the front end adds' : '';
    const lacking =
      stream && width % stream.width === 0 ? ' (deltas or a feature transform may be missing)' : '';
    set.index.findings.add(
      'set-width',
      undefined,
      `${owner} ${width / widening} columns${deltas}, but ${found}${lacking}`,
    );
  }
}

/** Finds whether enough is left of a set, and gives the number of utterances that were skipped. */
export function judgeLoss({ index }: MatchedSet, scans: readonly Scan[], maxSkipped: number): number {
  const kept = sum(scans.map(({ utterances }) => utterances.length));
  const keptFrames = sum(scans.map(({ frames }) => frames));
  const [main] = index.streams.values();
  let [skipped, skippedFrames] = [index.repeats, 0];
  for (let utterance = 0; utterance < index.keys.size; utterance++) {
    if (!index.isSkipped(utterance)) continue;
    skipped++;
    skippedFrames += main?.frames(utterance) ?? 0;
  }
  const shares = [skipped / (skipped + kept), skippedFrames / (skippedFrames + keptFrames)];
  if (kept === 0) {
    const cause =
      index.keys.size === 0
        ? 'there are no features'
        : `none of ${formatCount(index.keys.size)} utterances has passed`;
    index.findings.add('nothing-usable', undefined, cause);
  } else if (shares.some((share) => share > maxSkipped)) {
    const [utterances, frames, limit] = [...shares, maxSkipped].map(formatPercent);
    index.findings.add(
      'too-much-skipped',
      undefined,
      `${utterances} of the utterances and ${frames} of the frames; the limit is ${limit}`,
    );
  }
  return skipped;
}

export function judgeClasses({ index }: MatchedSet, scan: Scan, classes: Classes): void {
  scan.histogram.forEach((weight, label) => {
    if (weight === 0 && scan.examples > 0)
      index.findings.add('unseen-classes', classes.names?.[label] ?? `class ${label}`);
  });
}

export function judgeSpeakers({ index }: MatchedSet, utterances: Int32Array): void {
  for (const utterance of utterances)
    if (index.speakerOf(utterance) === undefined) index.findings.add('no-speaker', index.keys.get(utterance));
}

export function judgeOverlap({ index }: MatchedSet, scan: Scan, train: MatchedSet): void {
  for (const utterance of scan.utterances) {
    const key = index.keys.get(utterance);
    if (train.lengths[train.index.keys.find(key)] > 0) index.findings.add('also-in-train', key);
  }
}
