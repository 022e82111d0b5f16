// The label files of ESPS xlabel and Festival: a header, a line with only #, and then lines of end, colour and name.
import type { ByteSource } from '../base/bytes.ts';
import { badLine, type Line } from './lines.ts';
import type { TimedLabel } from './spans.ts';

const ENTRY = /^(\d+\.\d+)\s+(-?\d{1,3})(?:\s+(.*))?$/;

/** A track of start, end and name can stand under a # too, but then each "colour" comes before the next time. */
export function isXlabel(lines: readonly string[]): boolean {
  const mark = lines.indexOf('#');
  const [first, second] = lines.slice(mark + 1, mark + 3).map((line) => ENTRY.exec(line));
  if (mark < 0 || !first) return false;
  const [time, colour] = [Number(first[1]), Number(first[2])];
  return !(second && time < colour && colour <= Number(second[1]));
}

/** Each label starts where the one before it ends. One with no name is a gap. */
export function xlabelsIn(source: ByteSource, lines: readonly Line[]): TimedLabel[] {
  const mark = lines.findIndex(({ text }) => text === '#');
  const separator = lines
    .slice(0, mark)
    .find(({ text }) => /^separator\s/.test(text))
    ?.text.at(-1);
  const labels: TimedLabel[] = [];
  let start = 0;
  for (const { text, number } of lines.slice(mark + 1)) {
    const [, time, , fields = ''] = ENTRY.exec(text) ?? [];
    const end = Number(time);
    if (!(end >= start))
      throw badLine(source, number, 'an end time no earlier than the last, a colour and a name');
    const name = (separator ? fields.split(separator, 1)[0] : fields).trim();
    if (name) labels.push({ start, end, name });
    start = end;
  }
  return labels;
}
