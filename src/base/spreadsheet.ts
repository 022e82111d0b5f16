import Papa from 'papaparse';

export type Cell = string | number | boolean | null | undefined;

/** The byte order mark tells Excel that it is UTF-8. Papa's own pattern for formulas misses one of several lines. */
export function csvOf(fields: string[], data: Cell[][]): string {
  return `\ufeff${Papa.unparse([fields, ...data], { escapeFormulae: /^\s*[=+\-@]|^[\t\r]/ })}\r\n`;
}
