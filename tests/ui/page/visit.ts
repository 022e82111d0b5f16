// The page's real stores and the real worker, in one thread, with visits that begin and end as in a tab.
import { clear } from 'idb-keyval';
import { vi } from 'vitest';
import { clearStorage } from './browser.ts';
import { useCheck, watchData } from '../../../src/ui/check/store.ts';
import { newId, useProjectId } from '../../../src/ui/project/id.ts';
import { restoreProject, useStorage } from '../../../src/ui/project/storage.ts';
import { useRun } from '../../../src/ui/run/store.ts';
import { Studio } from '../../../src/worker/studio.ts';

const tab = vi.hoisted(() => ({
  stores: [],
  subscriptions: undefined,
  studio: undefined,
  calls: 0,
  downloads: [],
}));

// A reload empties every store, and ends the subscriptions that the visit made.
vi.mock('zustand', async (original) => {
  const { create } = await original();
  return {
    create(initial) {
      const store = create(initial);
      const { subscribe } = store;
      store.subscribe = (listener) => {
        const stop = subscribe(listener);
        tab.subscriptions?.push(stop);
        return stop;
      };
      tab.stores.push(store);
      return store;
    },
  };
});

// Values cross as copies, as they do between threads.
vi.mock('../../../src/ui/worker-client.ts', () => {
  const copy = (value) => {
    if (typeof value === 'function') return (event) => value(copy(event));
    const holdsFiles = value instanceof Map && [...value.values()].some((item) => item instanceof Blob);
    return holdsFiles ? value : structuredClone(value);
  };
  const remote = (service) =>
    new Proxy(service, {
      get:
        (_, method) =>
        async (...values) =>
          copy(await service[method](...values.map(copy))),
    });
  const callWorker = (call) => {
    tab.calls++;
    return call(new Proxy(tab.studio, { get: (studio, service) => remote(studio[service]) })).finally(
      () => tab.calls--,
    );
  };
  return {
    callWorker,
    followWorker: (_, call) => callWorker((studio) => call(studio, () => {})),
    onWorkerStart() {},
  };
});

vi.mock('../../../src/ui/controls/download.ts', () => ({ download: (file) => tab.downloads.push(file) }));

export const { downloads } = tab;

export async function until(condition) {
  do await new Promise(setImmediate);
  while (!condition());
}

/** Waits until the page has nothing left to do or to save. */
export function settled() {
  return until(
    () =>
      tab.calls === 0 &&
      useRun.getState().phase === 'idle' &&
      useCheck.getState().status.kind !== 'busy' &&
      useStorage.getState().writes === 0,
  );
}

export async function reload() {
  tab.subscriptions?.forEach((stop) => stop());
  for (const store of tab.stores) store.setState(store.getInitialState(), true);
  useProjectId.setState({ id: newId() });
  Object.assign(tab, { subscriptions: [], calls: 0, studio: new Studio('http://localhost/') });
  await restoreProject();
  watchData();
  await settled();
}

export async function firstVisit() {
  clearStorage();
  await clear();
  await reload();
}
