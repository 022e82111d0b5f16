// Our step on a network that looks along time, beside its peers'.
import { describeFault, RATIO_NOTE, type Measure } from '../race.ts';
import { formatFigure, judge, ratioCells } from '../report.ts';
import type { Outcome, TemporalTrial } from '../step/trial.ts';

/** Relative. Adam makes a whole step of a gradient that is only rounding error, so they part sooner than with SGD. */
const LOSS_TOLERANCE = 2e-4;

export const TEMPORAL_COLUMNS = [
  'net',
  'batch',
  'library',
  'frames/s',
  'losses differ by',
  'ratio',
  'target',
];

export interface Peer {
  readonly library: TemporalTrial['library'];
  /** The least ratio of ours to it. */
  readonly target?: number;
}

export function noteFor(seconds: number): string {
  return (
    `Batches and speeds count useful frames; the peers pad theirs. ${RATIO_NOTE} Each has ${seconds} s, ` +
    'compiling included. `an4` has cross entropy over 29 letters in place of CTC.'
  );
}

export async function raceAlongTime(
  measureOurs: Measure,
  measure: Measure,
  course: Omit<TemporalTrial, 'library'>,
  peers: readonly Peer[],
): Promise<string[][]> {
  const rows: string[][] = [];
  try {
    // Ours tunes its kernels first, and without its figure there is no race.
    const ours = await measureOurs({ ...course, library: 'Nerv Studio', seconds: 4 * course.seconds });
    rows.push([`Nerv Studio (${ours.detail})`, speedOf(ours)]);
    for (const peer of peers)
      rows.push(await rowOf(peer, measure({ ...course, library: peer.library }), ours));
  } catch (error) {
    rows.push([`Nerv Studio (${describeFault(error)})`]);
  }
  return rows.map((row) => [course.net, String(course.batchSize), ...row]);
}

async function rowOf({ library, target }: Peer, outcome: Promise<Outcome>, ours: Outcome): Promise<string[]> {
  try {
    const theirs = await outcome;
    return [
      `${library} (${theirs.detail})`,
      speedOf(theirs),
      differenceOf(theirs, ours),
      ...verdictOf(theirs, ours, target),
    ];
  } catch (error) {
    return [`${library} (${describeFault(error)})`, '', '', '', unjudged(target)];
  }
}

function unjudged(target?: number): string {
  return target === undefined ? '' : judge(`≥ ${target}x`, undefined);
}

function speedOf({ framesPerSecond, atMost }: Outcome): string {
  return `${atMost ? 'under ' : ''}${formatFigure(framesPerSecond)}`;
}

/** Over the steps that both finished. */
function differenceOf({ losses }: Outcome, ours: Outcome): string {
  const shares = losses.slice(0, ours.losses.length).map((loss, i) => Math.abs(loss / ours.losses[i] - 1));
  const most = Math.max(...shares);
  if (most <= LOSS_TOLERANCE) return `${most.toExponential(0)} in ${shares.length}`;
  throw new Error(`the losses were ${losses.join(', ')}, not ${ours.losses.join(', ')}`);
}

/** A bound on a peer's speed can show that a target is met, but not that it is missed. */
function verdictOf(theirs: Outcome, ours: Outcome, target?: number): string[] {
  const ratio = ours.framesPerSecond / theirs.framesPerSecond;
  if (ours.atMost || (theirs.atMost && ratio < (target ?? 0))) return ['', unjudged(target)];
  const [figure, verdict] = ratioCells(ratio, target);
  return [`${theirs.atMost ? 'over ' : ''}${figure}`, verdict];
}
