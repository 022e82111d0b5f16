// Markdown on standard output. A missed target makes the exit status 1.
import { formatCount } from '../src/base/units.ts';

export function printTable(title: string, note: string, columns: string[], rows: string[][]): void {
  if (rows.length === 0) return;
  const widths = columns.map((name, i) => Math.max(name.length, ...rows.map((row) => row[i]?.length ?? 0)));
  const lines = [columns, widths.map((width) => '-'.repeat(width)), ...rows].map(
    (row) => `| ${widths.map((width, i) => (row[i] ?? '').padEnd(width)).join(' | ')} |`,
  );
  console.log(`\n## ${title}\n\n${note}\n\n${lines.join('\n')}`);
}

/** To three digits or more. */
export function formatFigure(figure: number): string {
  return figure < 100 ? figure.toPrecision(3) : formatCount(figure);
}

/** Text of any kind, such as a driver's message, made fit for a cell. */
export function asCell(text: string): string {
  return text.trim().split('\n')[0].replaceAll('|', '\\|');
}

/** The cell that stands beside a figure, or beside the lack of one. */
export function judge(target: string, met: boolean | undefined): string {
  if (!met) process.exitCode = 1;
  if (met === undefined) return `${target}: **not judged**`;
  return `${target}: ${met ? 'met' : '**missed**'}`;
}

/** A ratio's cell and its target's. */
export function ratioCells(ratio: number, least?: number): string[] {
  return [`${ratio.toFixed(2)}x`, least === undefined ? '' : judge(`≥ ${least}x`, ratio >= least)];
}
