// What the page does so that a long run is not lost. The project's Web Lock, which the tab holds
// throughout, keeps Chrome from freezing it while it is hidden.
import { useClips } from '../record/store.ts';
import { callWorker } from '../worker-client.ts';
import { isActive, unsavedRuns, useRun } from './store.ts';

let wakeLock: Promise<WakeLockSentinel | undefined> | undefined;

export function safeguardRuns(): void {
  useRun.subscribe((now, before) => {
    if (now.phase === before.phase) return;
    keepAwake();
    // Without it the browser may clear the projects and checkpoints when the disk runs low.
    if (!isActive(before)) navigator.storage?.persist().catch(() => {});
  });
  document.addEventListener('visibilitychange', () => {
    keepAwake();
    if (document.hidden && isActive(useRun.getState()))
      callWorker((studio) => studio.runs.steer('requestCheckpoint')).catch(() => {});
  });
  addEventListener('beforeunload', (event) => {
    if (isActive(useRun.getState()) || unsavedRuns().length > 0 || useClips.getState().unsaved)
      event.preventDefault();
  });
}

/** Only a visible page may hold a wake lock, and the browser may refuse it even then. */
function keepAwake(): void {
  const { phase } = useRun.getState();
  if (phase !== 'idle' && phase !== 'paused' && !document.hidden) {
    wakeLock ??= navigator.wakeLock?.request('screen').catch(() => undefined);
  } else {
    void wakeLock?.then((lock) => lock?.release());
    wakeLock = undefined;
  }
}
