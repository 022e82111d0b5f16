// Findings about a set as a whole.
import { UserError } from '../../base/errors.ts';
import { isScalable } from '../../base/variance.ts';
import { formatCount, formatPercent } from '../../base/units.ts';
import { UNKNOWN } from '../class-names.ts';
import type { DataConfig } from '../config.ts';
import { BOUNDARY, SPECIAL_TOKENS } from '../text/vocabulary.ts';
import type { Classes } from '../types.ts';
import type { MatchedSet } from './match.ts';
import type { Scan } from './scan.ts';

/** Features this many deviations from those of training are of another kind. */
const FAR_DEVIATIONS = 1000;

export type Widths = Readonly<Record<string, number>>;

export function widthsOf(set: MatchedSet): Widths {
  return Object.fromEntries(Array.from(set.streams, ([name, { width }]) => [name, width]));
}

export function checkLabels({ index }: MatchedSet, check: DataConfig['check']): void {
  const { transcripts, wrongClock } = index.labelEvidence;
  if (transcripts) return index.findings.add('transcripts', undefined, transcripts);
  if (wrongClock) index.findings.add('wrong-clock', undefined, wrongClock);
  const looks = index.transitionEvidence.looksLikeTransitionIds;
  if (!check.transitionIds || looks === undefined || looks === index.classes.takesTransitionIds) return;
  if (looks) index.findings.add('transition-ids');
  else index.findings.add('not-transition-ids', undefined, 'they lack the pattern of self-loops and exits');
}

/** `owner` says whose widths are expected, as in "the model takes". */
export function checkWidths(set: MatchedSet, expected: Widths, owner: string): void {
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
export function checkLoss(
  { index, lengths }: MatchedSet,
  scan: Scan,
  { check, validation }: DataConfig,
): number {
  const { findings } = index;
  const kept = scan.utterances.length;
  const [main] = index.streams.values();
  let [skipped, skippedFrames, unlabelled] = [index.repeats, 0, 0];
  for (let utterance = 0; utterance < index.keys.size; utterance++) {
    if (!index.isSkipped(utterance)) continue;
    skipped++;
    skippedFrames += main?.frames(utterance) ?? 0;
  }
  for (const utterance of scan.utterances) {
    const frames = scan.facts.get(utterance, 'unlabelled');
    if (frames > 0)
      findings.add('unlabelled', index.keys.get(utterance), `${frames} of ${lengths[utterance]} frames`);
    if (!validation.format1) unlabelled += frames;
  }
  const shares = [skipped / (skipped + kept), (skippedFrames + unlabelled) / (skippedFrames + scan.frames)];
  const [utterances, frames, limit] = [...shares, check.maxSkipped].map((share) => formatPercent(share));
  if (index.keys.size === 0) {
    findings.stop('nothing-usable', 'there are no features');
  } else if (kept === 0) {
    findings.stop('nothing-usable', `none of ${formatCount(index.keys.size)} utterances has passed`);
  } else if (shares[1] > check.maxSkipped && unlabelled > skippedFrames) {
    findings.stop('too-much-skipped', `${frames} of the frames; the limit is ${limit}`, 'unlabelled');
  } else if (shares.some((share) => share > check.maxSkipped)) {
    findings.stop(
      'too-much-skipped',
      `${utterances} of the utterances and ${frames} of the frames; the limit is ${limit}`,
    );
  } else if (scan.examples === 0) {
    findings.add('nothing-usable', undefined, 'no frame has a label and a weight that passes the threshold');
  }
  return skipped;
}

export function checkClasses({ index }: MatchedSet, scan: Scan, classes: Classes): void {
  scan.histogram.forEach((weight, label) => {
    const name = classes.names?.[label] ?? `class ${label}`;
    // Examples of the one are made up in training, and single words have no use for the other.
    const isOwn = name === UNKNOWN || name === SPECIAL_TOKENS[BOUNDARY];
    if (weight === 0 && scan.examples > 0 && !isOwn) index.findings.add('unseen-classes', name);
  });
}

export function checkSpeakers(
  { index }: MatchedSet,
  utterances: Int32Array,
  { validation }: DataConfig,
): void {
  const unknown = utterances.filter((utterance) => index.speakerOf(utterance) === undefined);
  if (validation.splitBy === 'speaker' && unknown.length > 0) {
    throw new UserError(
      `The speaker of ${index.keys.get(unknown[0])} is not known. ` +
        'Give an utt2spk that has it, or change “Split off validation data by”.',
    );
  }
  if (validation.splitBy !== 'auto' || (unknown.length === utterances.length && !index.hasSpeakerFile))
    return;
  for (const utterance of unknown) index.findings.add('no-speaker', index.keys.get(utterance));
}

export function checkColumns({ index }: MatchedSet, train: Scan): void {
  for (const [stream, moments] of train.moments) {
    const { mean, variance } = moments.result();
    variance.forEach((value, col) => {
      if (value > 0 && !isScalable(mean[col], value))
        index.findings.add(
          'flat-column',
          columnName(train, stream, col),
          `it varies by ${roughly(Math.sqrt(value))}`,
        );
    });
  }
}

/** Normalisation is made for the training set, and would blow up features on another scale. */
export function checkRange({ index }: MatchedSet, scan: Scan, train: Scan): void {
  for (const [stream, moments] of train.moments) {
    if (scan.moments.get(stream)?.width !== moments.width) continue;
    const [own, { mean, variance }] = [scan.moments.get(stream)!.result(), moments.result()];
    variance.forEach((value, col) => {
      const deviations = Math.sqrt((own.variance[col] + (own.mean[col] - mean[col]) ** 2) / value);
      if (isScalable(mean[col], value) && deviations > FAR_DEVIATIONS)
        index.findings.add(
          'other-scale',
          columnName(train, stream, col),
          `${roughly(deviations)} deviations away`,
        );
    });
  }
}

function columnName({ moments }: Scan, stream: string, col: number): string {
  return moments.size > 1 ? `column ${col} of ${stream}` : `column ${col}`;
}

function roughly(value: number): number {
  return Number(value.toPrecision(2));
}
