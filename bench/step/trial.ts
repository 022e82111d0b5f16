// One library's training step on one net, measured in the page, worker or process that calls this.
import type { BackendInfo } from '../../src/backends/backend.ts';
import type { ComputeHost } from '../../src/base/host.ts';
import { stepsPerSecond, type Net } from '../../src/analysis/benchmark.ts';
import { problemOf, type Variation } from './variations.ts';

/** The third loss is the first that depends on momentum. */
const CHECKED_STEPS = 3;
/** There are dozens of variations. */
const SECONDS = { race: 3, variation: 1 };

const LIBRARIES = {
  'Nerv Studio': () => import('./ours.ts'),
  'jax-js': () => import('./jax-js.ts'),
  'TF.js': () => import('./tfjs.ts'),
  PyTorch: () => import('./pytorch.ts'),
};

export interface Trial {
  readonly library: keyof typeof LIBRARIES;
  readonly device: BackendInfo['kind'];
  readonly net: Net;
  /** For ours alone. */
  readonly variation?: Variation;
  /** For our wasm back end; one a core by default. */
  readonly threads?: number;
  /** Ours in mixed precision. */
  readonly mixed?: boolean;
  /** In Node, with Dawn's toggles for subgroup matrices. */
  readonly flags?: boolean;
}

export interface Outcome {
  readonly framesPerSecond: number;
  /** Cross entropy per frame, in each of the first steps. */
  readonly losses: number[];
  readonly detail: string;
}

export async function runTrial(trial: Trial, host: ComputeHost): Promise<Outcome> {
  const { enter } = await LIBRARIES[trial.library]();
  const problem = problemOf(trial.net, trial.variation);
  const { threads = host.threads } = trial;
  const entrant = await enter(problem, trial, { ...host, threads });

  const losses: number[] = [];
  let fastest = Infinity;
  while (losses.length < CHECKED_STEPS) {
    const started = performance.now();
    losses.push(await entrant.step(1));
    fastest = Math.min(fastest, (performance.now() - started) / 1000);
  }
  const seconds = SECONDS[trial.variation ? 'variation' : 'race'];
  // Beside a step that lasts seconds, reading its loss back costs nothing, and more steps would take minutes.
  const rate = fastest > seconds ? 1 / fastest : await stepsPerSecond(entrant, seconds);
  entrant.dispose();
  return { framesPerSecond: problem.frames.rows * rate, losses, detail: entrant.detail };
}
