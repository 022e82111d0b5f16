// Finds the fastest right candidate for each shape of gemm, by trying them on the device.
import { groupsOf } from '../../base/lists.ts';
import { bareStep, fullFrames, type Gemm, type StepParams } from '../ops.ts';
import { checkerFor, type Check } from './check.ts';
import type { GpuExecutor } from './executor.ts';
import type { Job } from './plan.ts';
import { failure } from './queue.ts';
import { candidatesFor, innerOf, shapeName, tilingsFor, type Candidate } from './tilings.ts';
import { loadTrial, type Gpu } from './trial.ts';

/** With what is under way when it runs out, this keeps a first use within three seconds on a GPU. */
const BUDGET_MS = { hardware: 2500, software: 8000 };
/** The part of it that may go on compiling. */
const COMPILING_SHARE = 0.6;
/** Chrome rounds a GPU's clock to a tenth of a millisecond or so. */
const LEAST_SECONDS = 0.002;
/** Enough for a gemm that takes less than one tick. More would use up the time of other shapes. */
const MOST_REPEATS = 32;
/** A candidate within this factor of the best is timed again: clocks take a while to rise. */
const CONTENDER = 1.3;

/** Gives a candidate's name for each shape's. The shapes with most work go first, in case time runs out. */
export async function tune(gpu: Gpu, jobs: readonly Job[]): Promise<Record<string, string>> {
  const [started, budget] = [performance.now(), BUDGET_MS[gpu.abilities.software ? 'software' : 'hardware']];
  const work = (alike: Job[]): number =>
    alike.length * innerOf(alike[0].op) * alike[0].op.out.rows * alike[0].op.out.cols;
  const shapes = groupsOf(jobs, ({ op, half }) => shapeName(op, half))
    .toSorted((x, y) => work(y) - work(x))
    .map(([job]) => job);

  const check = checkerFor(gpu);
  const checks = groupsOf(shapes, kindOf).map(async ([job]) => {
    const tilings = await rightTilings(gpu, check, job, started + COMPILING_SHARE * budget);
    return [kindOf(job), tilings] as const;
  });
  const right = new Map(await Promise.all(checks));

  const choices: Record<string, string> = {};
  for (const job of shapes) {
    const candidates = candidatesFor(job.op, gpu.abilities, right.get(kindOf(job))!);
    choices[shapeName(job.op, job.half)] = (await fastest(gpu, job, candidates, started + budget)).name;
  }
  return choices;
}

/** Gemms of a kind share their pipelines. */
const kindOf = ({ op, half }: Job): string => `${op.form} ${half}`;

/** Checks the tilings in turn, since each must be compiled, until one is right and the next would be late. */
async function rightTilings(
  gpu: Gpu,
  check: Check,
  { op, half }: Job,
  deadline: number,
): Promise<Candidate[]> {
  const right: Candidate[] = [];
  for (const tiling of tilingsFor(gpu.abilities, half)) {
    const started = performance.now();
    if (await check(tiling, op.form, half)) right.push(tiling);
    const now = performance.now();
    if (right.length > 0 && now + (now - started) > deadline) break;
  }
  if (right.length === 0) throw failure('it multiplies matrices wrongly. A newer driver may mend that.');
  return right;
}

async function fastest(
  gpu: Gpu,
  { op, half }: Job,
  candidates: Candidate[],
  deadline: number,
): Promise<Candidate> {
  if (candidates.length === 1 || performance.now() > deadline) return candidates[0];
  const executor = await loadTrial(gpu, op, half, candidates);
  const params = bareStep(fullFrames(op.a));
  const seconds = candidates.map(() => Infinity);
  try {
    // The first run also makes the device clear the buffers.
    await secondsOf(executor, op, candidates[0], params, 1);
    const once = await secondsOf(executor, op, candidates[0], params, 1);
    const repeats = Math.min(Math.ceil(LEAST_SECONDS / once), MOST_REPEATS);
    for (const within of [Infinity, CONTENDER]) {
      for (const [i, candidate] of candidates.entries()) {
        if (performance.now() > deadline || seconds[i] > within * Math.min(...seconds)) continue;
        seconds[i] = Math.min(seconds[i], await secondsOf(executor, op, candidate, params, repeats));
      }
    }
  } finally {
    executor.dispose();
  }
  return candidates[seconds.indexOf(Math.min(...seconds))];
}

/** By the device's clock, or with none by the host's. */
async function secondsOf(
  executor: GpuExecutor,
  { out }: Gemm,
  { name }: Candidate,
  params: StepParams,
  repeats: number,
): Promise<number> {
  const started = performance.now();
  const times = await executor.time(name, params, repeats);
  if (times) return times[0];
  await executor.run(
    name,
    Array.from({ length: repeats }, () => params),
  );
  await executor.read(out, 0, 1);
  return (performance.now() - started) / 1000;
}
