// Our step beside the peers', from the same weights and batch.
import { formatCount } from '../src/base/units.ts';
import { measureStep, type Platform } from './platforms.ts';
import { ratioCells } from './report.ts';
import type { Outcome, Trial } from './step/trial.ts';

/** Relative. The libraries agree to about 1e-6; a momentum of 0.85 for 0.9 moves the small net by 5e-5. */
const LOSS_TOLERANCE = 1e-5;

export const RACE_COLUMNS = ['net', 'platform', 'library', 'frames/s', 'third loss', 'ours ÷ this', 'target'];

export interface Rival {
  readonly library: Trial['library'];
  /** How many times faster ours should be. */
  readonly target?: number;
}

/** Gives our outcome, and a row for ours and for each rival. Throws if any of them computes other losses. */
export async function race(
  platform: Platform,
  course: Pick<Trial, 'net' | 'device'>,
  rivals: readonly Rival[],
): Promise<{ ours: Outcome; rows: string[][] }> {
  const cells = (library: string, { detail, framesPerSecond, losses }: Outcome): string[] => [
    course.net,
    platform,
    `${library} (${detail})`,
    framesPerSecond < 100 ? framesPerSecond.toFixed(1) : formatCount(framesPerSecond),
    losses.at(-1)!.toFixed(5),
  ];
  const ours = await measureStep(platform, { ...course, library: 'Nerv Studio' });
  const rows = [cells('Nerv Studio', ours)];
  for (const { library, target } of rivals) {
    const theirs = await measureStep(platform, { ...course, library });
    checkLosses(`${library} on the ${course.net} net in ${platform}`, theirs, ours);
    const ratio = ours.framesPerSecond / theirs.framesPerSecond;
    rows.push([...cells(library, theirs), ...ratioCells(ratio, target)]);
  }
  return { ours, rows };
}

export function checkLosses(who: string, { losses }: Outcome, expected: Outcome): void {
  if (expected.losses.every((loss, i) => Math.abs(losses[i] / loss - 1) <= LOSS_TOLERANCE)) return;
  throw new Error(`The losses differ. ${who} gave ${losses.join(', ')}, not ${expected.losses.join(', ')}.`);
}
