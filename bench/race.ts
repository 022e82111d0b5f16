// Our float32 step beside its rivals', from the same weights and batch.
import { messageOf, UserError } from '../src/base/errors.ts';
import { flopsPerFrame } from '../src/analysis/benchmark.ts';
import { RACE_NETS, type RaceNet } from './nets.ts';
import { asCell, formatFigure, judge, ratioCells } from './report.ts';
import type { AnyTrial, Outcome, Trial } from './step/trial.ts';

/** Relative. All agree to 2e-6 on software adapters; a momentum of 0.85 for 0.9 moves the small net by 5e-5. */
const LOSS_TOLERANCE = { float32: 1e-5, mixed: 1e-4 };

export const RACE_COLUMNS = ['net', 'library', 'frames/s', 'GFLOP/s', 'third loss', 'ratio', 'target'];
export const RATIO_NOTE = 'Beside a peer, the ratio is our float32 over it.';

export type Measure = (trial: AnyTrial) => Promise<Outcome>;

/** A peer, or ours with other settings. */
export interface Rival extends Omit<Trial, 'net' | 'device'> {
  /** The least ratio: of ours to a peer, or of ours with these settings to ours without. */
  readonly target?: number;
}

/** Tells the user what is being measured, and gives it back. */
export function announce(trial: AnyTrial): AnyTrial {
  const change = 'batchSize' in trial ? `batches of ${trial.batchSize}` : trial.variation?.name;
  const course = change ? `${trial.net} net, ${change}` : `${trial.net} net`;
  console.error(`  ${entrantOf(trial)}: the ${course}, on ${trial.device}`);
  return trial;
}

function entrantOf({ library, mixed, flags }: Rival): string {
  return [library, mixed && 'mixed precision', flags && 'with flags'].filter(Boolean).join(', ');
}

/** Gives our outcome, and a row for ours and then for each rival. Throws only if ours fails. */
export async function race(
  measure: Measure,
  course: Pick<Trial, 'net' | 'device'>,
  rivals: readonly Rival[],
): Promise<{ ours: Outcome; rows: string[][] }> {
  const library = 'Nerv Studio';
  const ours = await measure({ ...course, library });
  const rows = [cellsOf(course.net, { library }, ours)];
  for (const rival of rivals) {
    try {
      const theirs = await measure({ ...course, ...rival });
      checkLosses(theirs, ours, rival.mixed);
      const ratio = ours.framesPerSecond / theirs.framesPerSecond;
      const verdict = ratioCells(rival.library === library ? 1 / ratio : ratio, rival.target);
      rows.push([...cellsOf(course.net, rival, theirs), ...verdict]);
    } catch (error) {
      rows.push(faultCells(course.net, rival, error));
    }
  }
  return { ours, rows };
}

export function checkLosses({ losses }: Outcome, expected: Outcome, mixed = false): void {
  const tolerance = LOSS_TOLERANCE[mixed ? 'mixed' : 'float32'];
  if (expected.losses.every((loss, i) => Math.abs(losses[i] / loss - 1) <= tolerance)) return;
  throw new Error(`the losses were ${losses.join(', ')}, not ${expected.losses.join(', ')}`);
}

/** Says why there is no figure. A failure, or a target that is not shown to be met, makes the exit status 1. */
export function describeFault(error: unknown): string {
  const unavailable = error instanceof UserError;
  if (!unavailable) process.exitCode = 1;
  return `${unavailable ? 'not run' : '**failed**'}: ${asCell(messageOf(error))}`;
}

export function faultCells(net: RaceNet, rival: Rival, error: unknown): string[] {
  const verdict = rival.target === undefined ? '' : judge(`≥ ${rival.target}x`, undefined);
  return [net, `${entrantOf(rival)} (${describeFault(error)})`, '', '', '', '', verdict];
}

function cellsOf(net: RaceNet, rival: Rival, { detail, framesPerSecond, losses }: Outcome): string[] {
  const figures = [framesPerSecond, (framesPerSecond * flopsPerFrame(RACE_NETS[net])) / 1e9];
  return [net, `${entrantOf(rival)} (${detail})`, ...figures.map(formatFigure), losses.at(-1)!.toFixed(5)];
}
