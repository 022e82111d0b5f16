// Ours runs in a worker, as in the studio. The peers run on the page, as in their own examples.
import { wrap } from 'comlink';
import { adapterName, isSoftware } from '../../src/backends/webgpu/backend.ts';
import { browserCompute } from '../../src/worker/compute.ts';
import { runTrial, type Outcome, type Trial } from './trial.ts';

export interface Adapter {
  readonly name: string;
  readonly software: boolean;
}

declare global {
  var bench: {
    run(trial: Trial): Promise<Outcome>;
    adapter(): Promise<Adapter | undefined>;
  };
}

globalThis.bench = {
  async run(trial) {
    if (!crossOriginIsolated) throw new Error('The page is not cross-origin isolated, so it has no threads.');
    if (trial.library !== 'Nerv Studio') return runTrial(trial, browserCompute);
    const worker = new Worker(new URL('./in-worker.ts', import.meta.url), { type: 'module' });
    return wrap<typeof bench.run>(worker)(trial);
  },
  async adapter() {
    // All three libraries ask in these words, and so get the same one.
    const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
    return adapter ? { name: adapterName(adapter), software: isSoftware(adapter) } : undefined;
  },
};
