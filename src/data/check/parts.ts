// Scans the sets, and keeps the training data apart from what the model is judged on.
import type { SetName } from '../config.ts';
import { Keys } from '../index/keys.ts';
import type { Setting } from '../set-files.ts';
import type { Classes } from '../types.ts';
import { copyFinder, personOf } from './copies.ts';
import type { MatchedSet } from './match.ts';
import type { CvSpeakers, DataReport } from './report.ts';
import { Scan, type ScanOptions } from './scan.ts';
import { type Split, splitOff } from './split.ts';
import { splitAsFormat1 } from './split-format-1.ts';
import { checkClasses, checkColumns, checkLoss, checkRange, checkSpeakers } from './verdict.ts';

/** So few training utterances with no speaker, such as files of noise, cast no doubt on the cv speakers. */
const FEW_UNKNOWN = 0.02;

/** A set, or one side of its split. */
export interface Part {
  readonly name: SetName;
  readonly set: MatchedSet;
  readonly scan: Scan;
  readonly skippedUtterances: number;
}

export interface Parts extends Pick<DataReport, 'split' | 'cvSpeakers'> {
  readonly parts: readonly Part[];
}

type ScanSetting = Setting & Omit<ScanOptions, 'task'>;

/** `sets` are a training set and then any others, or a test set alone. */
export async function scanSets(
  sets: readonly MatchedSet[],
  classes: Classes,
  given: Setting,
): Promise<Parts> {
  const setting = { ...given, classes: classes.count };
  const [first, ...rest] = sets;
  const whole = await scanWhole(first, setting);
  if (whole.name !== 'train') return { parts: [whole] };
  const others: Part[] = [];
  for (const set of rest) {
    const part = await withoutTrained(await scanWhole(set, setting), whole, setting);
    if (part) others.push(part);
  }
  const wantsSplit = setting.data.validation.splitBy !== 'none' && others[0]?.name !== 'cv';
  const { parts: own, split } = wantsSplit ? await divide(whole, setting) : { parts: [whole] };
  const [train, ...heldOut] = [...own, ...others];
  checkClasses(train.set, train.scan, classes);
  checkColumns(train.set, train.scan);
  for (const { set, scan } of others) checkRange(set, scan, train.scan);
  const cv = heldOut.find(({ name }) => name === 'cv');
  return {
    parts: [train, ...heldOut],
    ...(split && { split }),
    ...(cv && { cvSpeakers: speakersOf(cv, train, split?.by === 'speaker') }),
  };
}

function optionsFor(name: SetName, setting: ScanSetting): ScanOptions {
  return { ...setting, task: `Checking the ${name} set` };
}

async function scanWhole(set: MatchedSet, setting: ScanSetting): Promise<Part> {
  const { check, validation } = setting.data;
  const name = set.index.findings.set;
  let scan = await Scan.of(set, set.usable(), optionsFor(name, setting));
  // Sliding normalisation floors a recording's quiet bands, and any sound in one would then look wild.
  const isFloored = setting.frontEnd.audio && setting.frontEnd.sliding;
  if (check.wildValues && !validation.format1 && !isFloored)
    scan = await scan.withoutWild(optionsFor(name, setting));
  return { name, set, scan, skippedUtterances: checkLoss(set, scan, setting.data) };
}

/** Leaves out of a cv or test set whatever the model is trained on. Nothing, if that is all of it. */
async function withoutTrained(part: Part, train: Part, setting: ScanSetting): Promise<Part | undefined> {
  const { name, set, scan } = part;
  const { index } = set;
  const copyOf = copyFinder(train.set, train.scan);
  const kept = scan.utterances.filter((utterance) => {
    const key = index.keys.get(utterance);
    const copy = copyOf(index, utterance, scan.facts.get(utterance, 'content'));
    if (copy !== undefined && !setting.data.validation.format1) {
      index.findings.add('also-in-train', key, copy === key ? undefined : `as ${copy}`);
      return false;
    }
    // Features that were made twice differ by their dither, but not in length.
    const length = set.lengths[utterance];
    const isNamesake = length > 1 && train.set.lengths[train.set.index.keys.find(key)] === length;
    if (copy !== undefined || isNamesake) index.findings.add('perhaps-in-train', key);
    return true;
  });
  if (kept.length === scan.utterances.length) return part;
  const rest = await Scan.of(set, kept, optionsFor(name, setting));
  const skippedUtterances = part.skippedUtterances + scan.utterances.length - kept.length;
  return rest.examples > 0 ? { name, set, scan: rest, skippedUtterances } : undefined;
}

/** The training set's two sides, or itself if it cannot be split. */
async function divide(whole: Part, setting: ScanSetting): Promise<Parts> {
  const { set, scan } = whole;
  const { validation } = setting.data;
  if (scan.examples === 0) return { parts: [whole] };
  checkSpeakers(set, scan.utterances, setting.data);
  const split: Split | undefined = validation.format1
    ? splitAsFormat1(set.index, set.usable(), validation)
    : await splitOff(set, scan, validation);
  const cv = split && (await Scan.of(set, split.cv, optionsFor('cv', setting)));
  if (!cv || cv.examples === 0 || cv.examples === scan.examples) {
    set.index.findings.add('no-validation');
    return { parts: [whole] };
  }
  scan.remove(cv);
  // Format 1's checkpoints hold a checksum of the moments, whose last bits follow the order of the sums.
  const train = validation.format1 ? await Scan.of(set, scan.utterances, optionsFor('train', setting)) : scan;
  const parts = [
    { ...whole, scan: train },
    { name: 'cv' as const, set, scan: cv, skippedUtterances: 0 },
  ];
  return { parts, split: split.report };
}

function speakersOf(cv: Part, train: Part, areHeldOut: boolean): CvSpeakers {
  const trained = new Keys();
  let unknown = 0;
  for (const utterance of train.scan.utterances) {
    const speaker = personOf(train.set.index, utterance);
    if (speaker === undefined) unknown++;
    else trained.add(speaker);
  }
  let isKnown = unknown <= FEW_UNKNOWN * train.scan.utterances.length;
  for (const utterance of areHeldOut ? [] : cv.scan.utterances) {
    const speaker = personOf(cv.set.index, utterance);
    if (speaker === undefined) isKnown = false;
    else if (trained.find(speaker) >= 0) return 'shared';
  }
  return isKnown ? 'held-out' : 'unknown';
}
