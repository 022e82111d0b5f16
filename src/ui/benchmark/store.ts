import { create } from 'zustand';
import type { BackendInfo } from '../../backends/backend.ts';
import { messageOf } from '../../base/errors.ts';
import { isActive, useRun } from '../run/store.ts';
import { type RemoteStudio, withSpareWorker } from '../worker-client.ts';
import { type Row, rowsFor, whyLeftOut } from './plan.ts';

export interface Benchmark {
  /** Present while it runs. */
  readonly abort?: AbortController;
  readonly backends: readonly BackendInfo[];
  /** Why WebGPU is not among them. */
  readonly noWebGpu?: string;
  readonly rows: readonly Row[];
  readonly problem?: string;
}

const NOTHING: Benchmark = { backends: [], rows: [] };

export const useBenchmark = create<Benchmark>(() => NOTHING);

// A run comes first, and the two would slow each other.
useRun.subscribe((run) => isActive(run) && stopBenchmark());

export async function startBenchmark(): Promise<void> {
  const abort = new AbortController();
  useBenchmark.setState({ ...NOTHING, abort }, true);
  const publish = (state: Partial<Benchmark>): void => {
    if (!abort.signal.aborted) useBenchmark.setState(state);
  };
  await withSpareWorker(abort.signal, (studio) => measureAll(studio, publish)).catch((error: unknown) =>
    publish({ problem: messageOf(error) }),
  );
  publish({ abort: undefined });
}

/** What was measured stays. */
export function stopBenchmark(): void {
  const { abort } = useBenchmark.getState();
  if (!abort) return;
  abort.abort();
  useBenchmark.setState({ abort: undefined });
}

async function measureAll(
  { benchmark }: RemoteStudio,
  publish: (state: Partial<Benchmark>) => void,
): Promise<void> {
  const gpu = await benchmark
    .describe('webgpu')
    .catch((error: unknown) => publish({ noWebGpu: messageOf(error) }));
  const backends = [...(gpu ? [gpu] : []), await benchmark.describe('wasm')];
  let rows = rowsFor(backends);
  publish({ backends, rows });
  for (const [i, trial] of rows.entries()) {
    const leftOut = whyLeftOut(trial, rows);
    const outcome = leftOut
      ? { problem: leftOut }
      : await benchmark.measure(trial).then(
          (speed) => ({ speed }),
          (error: unknown) => ({ problem: messageOf(error) }),
        );
    rows = rows.with(i, { ...trial, ...outcome });
    publish({ rows });
  }
}
