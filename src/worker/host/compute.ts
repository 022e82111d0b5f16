import { delMany, get, keys, set } from 'idb-keyval';
import type { Backend, BackendChoice } from '../../backends/backend.ts';
import { chooseBackend } from '../../backends/choose.ts';
import { createWasmBackend } from '../../backends/wasm/backend.ts';
import { UserError } from '../../base/errors.ts';
import type { ComputeHost } from '../../base/host.ts';
import type { ThreadStart } from './thread.ts';
import { yieldTurn } from './turn.ts';

const CACHE_PREFIX = 'nerv-studio/cache/';
const NOT_ISOLATED = 'the server does not make this page cross-origin isolated, which threads need';

export const browserCompute: ComputeHost = {
  gpu: async () => navigator.gpu,
  cache: {
    get: async (key) => get(CACHE_PREFIX + key),
    set: async (key, value) => set(CACHE_PREFIX + key, value),
  },
  ...(crossOriginIsolated
    ? { threads: navigator.hardwareConcurrency }
    : { threads: 1, threadLimit: NOT_ISOLATED }),
  startThread: (module, memory, argument) =>
    new Promise((resolve, reject) => {
      const thread = new Worker(new URL('./thread.ts', import.meta.url), { type: 'module' });
      thread.onmessage = () => resolve();
      thread.onerror = () => reject(new UserError('A compute thread could not start. Reload the page.'));
      thread.postMessage({ module, memory, argument } satisfies ThreadStart);
    }),
  yieldTurn,
};

export async function clearCache(): Promise<void> {
  await delMany((await keys()).filter((key) => String(key).startsWith(CACHE_PREFIX)));
}

/** One thread of wasm is plenty for a few utterances or a microphone, and leaves the rest to a run. */
export function oneThreadBackend(): Promise<Backend> {
  return createWasmBackend({ ...browserCompute, threads: 1 }, '');
}

/** Lends `work` a back end of its own. */
export async function withBackend<T>(
  choice: BackendChoice,
  work: (backend: Backend) => Promise<T>,
): Promise<T> {
  const backend = await chooseBackend(choice, browserCompute);
  try {
    return await work(backend);
  } finally {
    backend.dispose();
  }
}
