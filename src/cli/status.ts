// Progress, on standard error. A terminal gets one line that changes; a log gets a line now and then.
import type { Backend, BackendChoice, BackendInfo } from '../backends/backend.ts';
import { chooseBackend } from '../backends/choose.ts';
import type { ComputeHost } from '../base/host.ts';
import { precisionNote, type Compute } from '../engine/compute.ts';

const REDRAW_MS = process.stderr.isTTY ? 100 : 10_000;
const CLEAR_LINE = '\r\u001b[K';

let lastShown = performance.now();

/** Something that will soon be out of date. */
export function showStatus(text: string): void {
  if (performance.now() - lastShown < REDRAW_MS) return;
  lastShown = performance.now();
  const { isTTY, columns } = process.stderr;
  process.stderr.write(isTTY ? CLEAR_LINE + text.slice(0, (columns || 80) - 1) : `${text}\n`);
}

/** Something to keep. */
export function log(text: string): void {
  lastShown = performance.now();
  process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ''}${text}\n`);
}

export function showTask({ task, fraction }: { task: string; fraction: number }): void {
  showStatus(`${task}: ${Math.floor(100 * fraction)} %`);
}

/** Chooses the back end, and says which it is, now and if it changes. */
export async function openBackend(
  choice: BackendChoice,
  host: ComputeHost,
  compute?: Compute,
): Promise<Backend> {
  const backend = await chooseBackend(choice, host, (info) => logBackend(info, compute));
  logBackend(backend.info, compute);
  return backend;
}

export function logBackend(info: BackendInfo, compute?: Compute): void {
  log(`Back end: ${info.kind} (${info.device}). ${info.reason}`);
  const note = compute && precisionNote(compute, info);
  if (note) log(note);
}
