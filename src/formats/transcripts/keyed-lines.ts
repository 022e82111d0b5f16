// Transcripts with no header: a line for each recording, with its name and its text.
import type { TranscriptEntry } from './entry.ts';

export const REMARK = /^(;|#\s|#$)/;

/** The first that fits most lines is a file's form. */
const FORMS = {
  festival: /^\(\s*(?<name>\S+)\s+"(?<text>.*)"\s*\)$/,
  sphinx: /^(?<text>.*\s|)\((?<name>[^\s()]+)\)$/,
  // LJSpeech has the text as it was written, and then as it was spoken.
  pipes: /^(?<name>[^|\t]+)\|(.*\|)??(?<text>[^|]*)\|*$/,
  tab: /^(?<name>[^\t]+)\t+(?<text>.*)$/,
  colon: /^(?<name>[^\s:]+):(\s+|$)(?<text>.*)$/,
  comma: /^(?<name>"[^"]+"|[^\s,;]+|[^,;]+\.(wav|flac|mp3))[,;](?<text>.*?)[,;]*$/,
  space: /^(?<name>\S+)\s*(?<text>.*)$/,
};
export type LineForm = keyof typeof FORMS;

/** Of lines that are neither blank nor remarks. */
export function formOf(lines: readonly string[]): LineForm {
  const fits = (form: LineForm): boolean =>
    lines.filter((line) => FORMS[form].test(line)).length >= 0.6 * lines.length;
  return (Object.keys(FORMS) as LineForm[]).find(fits)!;
}

/** A name alone has no words. Nothing if the line has another form. */
export function parseLine(line: string, form: LineForm): TranscriptEntry | undefined {
  const isSpaced = form === 'tab' || form === 'colon' || !/\s/.test(line);
  const found = (FORMS[form].exec(line) ?? (isSpaced ? FORMS.space.exec(line) : null))?.groups;
  return found && { name: unquoted(found.name.trim()), text: unquoted(found.text.trim()) };
}

/** As a spreadsheet quotes a cell. Any other quotation marks belong to the text. */
export function unquoted(cell: string): string {
  const inside = cell.slice(1, -1);
  const isQuoted = /^".*"$/s.test(cell) && !inside.replaceAll('""', '').includes('"');
  return isQuoted ? inside.replaceAll('""', '"') : cell;
}
