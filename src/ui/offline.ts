// Starts the service worker, which keeps the page for use offline and makes it cross-origin isolated.

/**
 * Isolation can only begin with a page load. So on a first visit to a plain static host the page loads once more,
 * unless the user has touched it by then: it then stays on one thread until they reload it themselves.
 */
export async function keepOffline(): Promise<void> {
  if (!import.meta.env.PROD || !('serviceWorker' in navigator)) return;
  const mendable = !crossOriginIsolated && !navigator.serviceWorker.controller;
  let touched = false;
  for (const type of ['pointerdown', 'keydown', 'click', 'dragenter'])
    addEventListener(type, () => (touched = true), { once: true, capture: true });
  await navigator.serviceWorker.register('service-worker.js');
  await navigator.serviceWorker.ready;
  if (mendable && !touched && firstTry()) location.reload();
}

/** Developer tools can bypass the worker for good, and the page must not then reload for ever. */
function firstTry(): boolean {
  const key = `nerv-studio/isolating ${location.pathname}`;
  const tried = sessionStorage.getItem(key) !== null;
  sessionStorage.setItem(key, '');
  return !tried;
}
