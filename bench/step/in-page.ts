// Ours runs in a worker, as in the studio. The peers run on the page, as in their own examples.
import { wrap } from 'comlink';
import { browserCompute } from '../../src/worker/host/compute.ts';
import { describeAdapter, type Adapter } from './adapter.ts';
import { runTrial, type Outcome, type AnyTrial } from './trial.ts';

declare global {
  var bench: {
    run(trial: AnyTrial): Promise<Outcome>;
    adapter(): Promise<Adapter | undefined>;
  };
}

/** Held for later trials: Comlink stops the worker listening once this is collected. */
let runInWorker: typeof bench.run | undefined;

globalThis.bench = {
  async run(trial) {
    if (!crossOriginIsolated) throw new Error('The page is not cross-origin isolated, so it has no threads.');
    if (trial.library !== 'Nerv Studio') return runTrial(trial, browserCompute);
    runInWorker ??= wrap<typeof bench.run>(
      new Worker(new URL('./in-worker.ts', import.meta.url), { type: 'module' }),
    );
    return runInWorker(trial);
  },
  adapter: () => describeAdapter(navigator.gpu),
};
