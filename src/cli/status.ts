// What commands print. For progress, a terminal gets one line that changes, and a log gets a line now and then.

const REDRAW_MS = process.stderr.isTTY ? 100 : 10_000;
const CLEAR_LINE = '\r\u001b[K';

let lastShown = performance.now();

/** Progress that will soon be out of date, on standard error. */
export function showStatus(text: string): void {
  if (performance.now() - lastShown < REDRAW_MS) return;
  lastShown = performance.now();
  const { isTTY, columns } = process.stderr;
  const line = printable(text);
  process.stderr.write(isTTY ? CLEAR_LINE + line.slice(0, (columns || 80) - 1) : `${line}\n`);
}

/** A message to keep, on standard error. */
export function log(text: string): void {
  lastShown = performance.now();
  process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ''}${printable(text)}\n`);
}

export function showTask({ task, fraction }: { task: string; fraction: number }): void {
  showStatus(`${task}: ${Math.floor(100 * fraction)} %`);
}

/** A command's result, if it has one, on standard output. */
export function print(text: string): void {
  if (text) console.log(printable(text));
}

/** Names come from the files, and must not be able to steer the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
}
