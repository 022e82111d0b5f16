// One library's training step on one net, measured in the page, worker or process that calls this.
import type { BackendInfo } from '../../src/backends/backend.ts';
import { UserError } from '../../src/base/errors.ts';
import type { ComputeHost } from '../../src/base/host.ts';
import { stepsPerSecond } from '../../src/analysis/benchmark.ts';
import type { RaceNet } from '../nets.ts';
import { temporalProblem, type TemporalNet } from '../temporal/problem.ts';
import type { Entrant } from './entrant.ts';
import { problemOf, type Variation } from './variations.ts';

/** The third loss is the first that depends on momentum. */
const CHECKED_STEPS = 3;
/** There are dozens of variations. */
const SECONDS = { race: 3, variation: 1, temporal: 2 };

const LIBRARIES = {
  'Nerv Studio': () => import('./ours.ts'),
  'jax-js': () => import('./jax-js.ts'),
  'TF.js': () => import('./tfjs.ts'),
  PyTorch: () => import('./pytorch.ts'),
};

const TEMPORAL_LIBRARIES = {
  ...LIBRARIES,
  'jax-js': () => import('../temporal/jax-js.ts'),
  'TF.js': () => import('../temporal/tfjs.ts'),
  PyTorch: () => import('../temporal/pytorch.ts'),
};

export interface Trial {
  readonly library: keyof typeof LIBRARIES;
  readonly device: BackendInfo['kind'];
  readonly net: RaceNet;
  /** For ours alone. */
  readonly variation?: Variation;
  /** For our wasm back end; one a core by default. */
  readonly threads?: number;
  /** Ours in mixed precision. */
  readonly mixed?: boolean;
  /** In Node, with Dawn's toggles for subgroup matrices. */
  readonly flags?: boolean;
}

export interface TemporalTrial extends Omit<Trial, 'net'> {
  readonly net: TemporalNet;
  /** In useful frames. */
  readonly batchSize: number;
  /** When this time is up, the outcome is that of the steps so far. */
  readonly seconds: number;
}

export type AnyTrial = Trial | TemporalTrial;

export interface Outcome {
  readonly framesPerSecond: number;
  /** The time ran out in the second step, so the speed is only a bound. */
  readonly atMost?: boolean;
  /** Cross entropy per frame, in each of the first steps. */
  readonly losses: number[];
  readonly detail: string;
}

export async function runTrial(trial: AnyTrial, host: ComputeHost): Promise<Outcome> {
  const { threads = host.threads } = trial;
  if ('batchSize' in trial) {
    const { enter } = await TEMPORAL_LIBRARIES[trial.library]();
    const entrant = await enter(temporalProblem(trial.net, trial.batchSize), trial, { ...host, threads });
    return measure(entrant, trial.batchSize, SECONDS.temporal, trial.seconds);
  }
  const { enter } = await LIBRARIES[trial.library]();
  const problem = problemOf(trial.net, trial.variation);
  const entrant = await enter(problem, trial, { ...host, threads });
  return measure(entrant, problem.frames.rows, SECONDS[trial.variation ? 'variation' : 'race']);
}

/** A first step may be mostly compiling, so alone it tells nothing of the speed. */
async function measure(entrant: Entrant, frames: number, seconds: number, limit?: number): Promise<Outcome> {
  const { detail } = entrant;
  const end = performance.now() + 1000 * (limit ?? Infinity);
  const timeUp = new Promise<void>((resolve) => limit && setTimeout(resolve, 1000 * limit));
  const losses: number[] = [];
  let fastest = Infinity;
  while (losses.length < CHECKED_STEPS && (losses.length < 2 || performance.now() + 1000 * fastest < end)) {
    const started = performance.now();
    const loss = await Promise.race([entrant.step(1), timeUp]);
    const elapsed = (performance.now() - started) / 1000;
    if (loss === undefined) {
      if (losses.length === 0) throw new UserError(`its first step took over ${limit} s`);
      const atMost = losses.length === 1;
      return { framesPerSecond: frames / (atMost ? elapsed : fastest), atMost, losses, detail };
    }
    losses.push(loss);
    fastest = Math.min(fastest, elapsed);
  }
  // Beside a step that lasts seconds, reading its loss back costs nothing, and more steps would take minutes.
  const isSlow = fastest > seconds || performance.now() + 3000 * fastest > end;
  const rate = isSlow ? 1 / fastest : await stepsPerSecond(entrant, seconds);
  entrant.dispose();
  return { framesPerSecond: frames * rate, losses, detail };
}
