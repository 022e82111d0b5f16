// A training step of each network that looks along time, beside the peers'.
import { WEBGPU_FLAGS } from '../../scripts/chromium.ts';
import { inChromium, measureIn, measureOn, type Platform } from '../platforms.ts';
import { describeFault, RATIO_NOTE, type Measure } from '../race.ts';
import { formatFigure, judge, printTable, ratioCells } from '../report.ts';
import type { Outcome, TemporalTrial } from '../step/trial.ts';
import { TEMPORAL_NETS } from '../temporal/problem.ts';
import type { Selection } from './suite.ts';

/** Relative. Adam makes a whole step of a gradient that is only rounding error, so they part sooner than with SGD. */
const LOSS_TOLERANCE = 2e-4;

/** Whom we race, and the least ratio. To be three times the faster of two is to be three times each. */
const PEERS: Record<Platform, { library: TemporalTrial['library']; target: number }[]> = {
  chromium: [
    { library: 'jax-js', target: 3 },
    { library: 'TF.js', target: 3 },
  ],
  node: [{ library: 'PyTorch', target: 1 }],
};

const COLUMNS = ['platform', 'net', 'batch', 'library', 'frames/s', 'losses differ by', 'ratio', 'target'];

export async function temporal({ temporal: wanted, platforms, adapter }: Selection): Promise<void> {
  const { nets, batchSizes, devices, seconds } = wanted;
  for (const device of devices) {
    if (device === 'webgpu' && !adapter)
      throw new Error('Chromium offers no WebGPU adapter. Add --devices wasm.');
    // On a software adapter the larger batch would take the peers minutes.
    const factors = device === 'webgpu' && adapter!.software ? [1 / 4, 1] : [1, 4];
    const courses = nets.flatMap((net) => {
      const sizes = batchSizes ?? factors.map((factor) => factor * TEMPORAL_NETS[net].batchSize);
      return sizes.map((batchSize) => ({ net, batchSize, device, seconds }));
    });
    const table: string[][] = [];
    const raceAll = async (platform: Platform, measureOurs: Measure): Promise<void> => {
      for (const course of courses) {
        const rows = await race(platform, measureOurs, course).catch((error: unknown) => [
          [`Nerv Studio (${describeFault(error)})`],
        ]);
        table.push(...rows.map((row) => [platform, course.net, String(course.batchSize), ...row]));
      }
    };
    if (device === 'wasm') for (const platform of platforms) await raceAll(platform, measureOn(platform));
    // Our trials share a page, as compiling the same kernels for each would take most of the suite's time.
    else if (platforms.includes('chromium'))
      await inChromium('step', WEBGPU_FLAGS, (page) => raceAll('chromium', measureIn(page)));
    const note =
      `Batches and speeds count useful frames; the peers pad theirs. ${RATIO_NOTE} Each has ${seconds} s, ` +
      'compiling included. `an4` has cross entropy over 29 letters in place of CTC.';
    printTable(`A training step along time, on ${device}`, note, COLUMNS, table);
  }
}

async function race(
  platform: Platform,
  measureOurs: Measure,
  course: Omit<TemporalTrial, 'library'>,
): Promise<string[][]> {
  // Ours tunes its kernels first, and without its figure there is no race.
  const ours = await measureOurs({ ...course, library: 'Nerv Studio', seconds: 4 * course.seconds });
  const rows = [[`Nerv Studio (${ours.detail})`, speedOf(ours)]];
  for (const { library, target } of PEERS[platform]) {
    try {
      const theirs = await measureOn(platform)({ ...course, library });
      const cells = [`${library} (${theirs.detail})`, speedOf(theirs), differenceOf(theirs, ours)];
      rows.push([...cells, ...verdictOf(theirs, ours, target)]);
    } catch (error) {
      rows.push([`${library} (${describeFault(error)})`, '', '', '', judge(`≥ ${target}x`, undefined)]);
    }
  }
  return rows;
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
function verdictOf(theirs: Outcome, ours: Outcome, target: number): string[] {
  const ratio = ours.framesPerSecond / theirs.framesPerSecond;
  if (ours.atMost || (theirs.atMost && ratio < target)) return ['', judge(`≥ ${target}x`, undefined)];
  const [figure, verdict] = ratioCells(ratio, target);
  return [`${theirs.atMost ? 'over ' : ''}${figure}`, verdict];
}
