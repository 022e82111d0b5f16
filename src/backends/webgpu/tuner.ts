// Finds the fastest right candidate for each shape of gemm, by trying them on the device.
import { groupsOf, range } from '../../base/lists.ts';
import { bareStep, fullFrames, type Gemm } from '../ops.ts';
import { checkerFor, type Check } from './check.ts';
import type { Workload } from './plan.ts';
import { failure } from './queue.ts';
import { candidatesFor, innerOf, shapeName, tilingsFor, untunedFor, type Candidate } from './tilings.ts';
import { loadTrial, type Gpu } from './trial.ts';

/** No shape is begun after this. Compiling does not count, as it is done once for all shapes. */
const BUDGET_MS = { hardware: 2500, software: 5000 };
/** Browsers round a GPU's clock to this, or so. */
const TICK_SECONDS = 65.5e-6;
const LEAST_SECONDS = 30 * TICK_SECONDS;
const MOST_REPEATS = 256;
/** Windows resets a GPU that is two seconds over one submission, and a candidate may be several times slower than the first. */
const SUBMISSION_SECONDS = 0.25;
/** Multiply-adds that the slowest GPU has done well within that time. */
const PROBE_WORK = 2 ** 28;

/** A candidate's name for each shape's. */
export type Choices = Record<string, string>;

/** `settled` need not be tuned again. The shapes with most work go first, and those left when time is up are `guessed`. */
export async function tune(
  gpu: Gpu,
  workloads: readonly Workload[],
): Promise<Record<'settled' | 'guessed', Choices>> {
  const shapes = groupsOf(workloads, ({ op, half }) => shapeName(op, half))
    .toSorted((x, y) => y.length * workOf(y[0].op) - x.length * workOf(x[0].op))
    .map(([workload]) => workload);
  const check = checkerFor(gpu);
  const checks = groupsOf(shapes, kindOf).map(
    async ([workload]) => [kindOf(workload), await rightTilings(gpu, check, workload)] as const,
  );
  const right = new Map(await Promise.all(checks));

  const deadline = performance.now() + BUDGET_MS[gpu.abilities.software ? 'software' : 'hardware'];
  const [settled, guessed]: Choices[] = [{}, {}];
  for (const workload of shapes) {
    const candidates = candidatesFor(workload.op, gpu.abilities, right.get(kindOf(workload))!);
    const guess = untunedFor(workload.op, candidates);
    let best = candidates.length === 1 ? guess : undefined;
    if (!best && performance.now() < deadline) best = await fastest(gpu, workload, candidates, guess);
    (best ? settled : guessed)[shapeName(workload.op, workload.half)] = (best ?? guess).name;
  }
  return { settled, guessed };
}

/** Gemms of a kind share their pipelines. */
const kindOf = ({ op, half }: Workload): string => `${op.form} ${half}`;

const workOf = (op: Gemm): number => innerOf(op) * op.out.rows * op.out.cols;

/** One that is wrong, or does not compile, is no reason to give up the others. */
async function rightTilings(gpu: Gpu, check: Check, { op, half }: Workload): Promise<Candidate[]> {
  const tilings = tilingsFor(gpu.abilities, half);
  const faults = await Promise.all(tilings.map((tiling) => check(tiling, op.form, half)));
  if (faults.every(Boolean)) throw faults[0] ?? failure('its limits are below what WebGPU promises.');
  return tilings.filter((_, i) => !faults[i]);
}

/** Nothing, if the device's clock tells nothing. Each wait for it takes a tenth of a second in Firefox, so they are few. */
async function fastest(
  gpu: Gpu,
  { op, half }: Workload,
  candidates: readonly Candidate[],
  guess: Candidate,
): Promise<Candidate | undefined> {
  const executor = await loadTrial(gpu, op, half, candidates);
  const time = (some: readonly Candidate[], repeats: number): Promise<number[] | undefined> =>
    executor.timeLists(
      some.map(({ name }) => name),
      bareStep(fullFrames(op.a)),
      repeats,
    );
  try {
    const probes = gpu.abilities.software ? 1 : repeatsFor(PROBE_WORK / workOf(op));
    // The first also makes the device clear the buffers.
    const probed = await time([guess, guess], probes);
    if (!probed) return undefined;
    const once = Math.max(probed[1], TICK_SECONDS) / probes;
    const repeats = repeatsFor(LEAST_SECONDS / once);
    const room = Math.ceil(SUBMISSION_SECONDS / (repeats * once));
    // A GPU's own speed takes a while to rise, so where it costs little each is timed twice.
    const heats = candidates.length <= room ? [...candidates, ...candidates] : candidates;
    const seconds: number[] = [];
    for (const part of range(Math.ceil(heats.length / room)))
      seconds.push(...(await time(heats.slice(part * room, (part + 1) * room), repeats))!);
    return heats[seconds.indexOf(Math.min(...seconds.filter((each) => each > 0)))];
  } finally {
    executor.dispose();
  }
}

function repeatsFor(wanted: number): number {
  return Math.min(Math.ceil(wanted), MOST_REPEATS);
}
