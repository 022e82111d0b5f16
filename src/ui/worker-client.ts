// The page's line to its worker. A worker that crashes is replaced, and no call is left waiting for it.
import { proxy, type RemoteObject, wrap } from 'comlink';
import { UserError } from '../base/errors.ts';
// oxlint-disable-next-line import/default -- Vite gives the built file's address
import workerUrl from '../worker/main.ts?worker&url';
import type { Studio } from '../worker/studio.ts';

/** Comlink reaches the methods of members too, which its own type does not say. */
export type RemoteStudio = { readonly [Service in keyof Studio]: RemoteObject<Studio[Service]> };

const waiting = new Set<(error: Error) => void>();
const crashListeners: ((error: Error) => void)[] = [];
const startListeners: ((studio: RemoteStudio) => void)[] = [];
let studio: RemoteStudio | undefined;

export function callWorker<T>(call: (studio: RemoteStudio) => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    waiting.add(reject);
    call((studio ??= startWorker()))
      .then(resolve, reject)
      .finally(() => waiting.delete(reject));
  });
}

/**
 * For a call that tells of its progress. That travels on a channel of its own, so some may come after the
 * result, and is then dropped.
 */
export function followWorker<Progress, T>(
  listener: (progress: Progress) => void,
  call: (studio: RemoteStudio, onProgress: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  let working = true;
  const onProgress = proxy((progress: Progress) => void (working && listener(progress)));
  return callWorker((studio) => call(studio, onProgress)).finally(() => (working = false));
}

export function onWorkerCrash(listener: (error: Error) => void): void {
  crashListeners.push(listener);
}

/** The listener's calls reach each new worker before any other. */
export function onWorkerStart(listener: (studio: RemoteStudio) => void): void {
  startListeners.push(listener);
}

/** Lends `work` a second worker, which shares nothing with the first. An abort ends it at once, whatever it is doing. */
export async function withSpareWorker(
  signal: AbortSignal,
  work: (studio: RemoteStudio) => Promise<void>,
): Promise<void> {
  const worker = newWorker();
  try {
    await new Promise<void>((resolve, reject) => {
      signal.addEventListener('abort', () => resolve());
      worker.onerror = (event) => reject(new UserError(`The worker crashed (${causeOf(event)}).`));
      work(studioIn(worker)).then(resolve, reject);
    });
  } finally {
    worker.terminate();
  }
}

function startWorker(): RemoteStudio {
  const worker = newWorker();
  worker.onerror = (event) => {
    worker.onerror = null;
    worker.terminate();
    // The next call starts another. Starting one here would loop if the worker cannot even load.
    studio = undefined;
    const error = new UserError(
      `The studio's worker crashed (${causeOf(event)}). ` +
        'Your project and the last saved model are intact. Press Resume, or Train to start again.',
    );
    waiting.forEach((reject) => reject(error));
    waiting.clear();
    crashListeners.forEach((listener) => listener(error));
  };
  const started = studioIn(worker);
  startListeners.forEach((listener) => listener(started));
  return started;
}

function newWorker(): Worker {
  const worker = new Worker(workerUrl, { type: 'module', name: document.baseURI });
  // A crash is told in the page, and not in the console.
  worker.addEventListener('error', (event) => event.preventDefault());
  return worker;
}

function studioIn(worker: Worker): RemoteStudio {
  return wrap<Studio>(worker) as unknown as RemoteStudio;
}

function causeOf({ message }: ErrorEvent): string {
  return message ?? 'it could not be loaded';
}
