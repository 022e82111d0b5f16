// Labels with times: TIMIT's .phn, Audacity's label tracks, HTK's .lab and NIST's CTM.
import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { readLines } from './lines.ts';
import { isComment } from './tables/columns.ts';

/** In the file's own unit of time. */
export interface TimedLabel {
  readonly start: number;
  readonly end: number;
  readonly name: string;
}

export function timedLabel(start: number, end: number, name: string | undefined): TimedLabel | undefined {
  return start >= 0 && end >= start && Number.isFinite(end) && name ? { start, end, name } : undefined;
}

/** Audacity writes a decimal comma where that is the custom. */
export function parseTime(text = ''): number {
  return /^\d*[.,]?\d+(e[+-]?\d+)?$/i.test(text) ? Number(text.replace(',', '.')) : NaN;
}

/** Lines of start, end and name. The name may have spaces. */
export async function readLabelTrack(source: ByteSource): Promise<TimedLabel[]> {
  const labels: TimedLabel[] = [];
  for await (const { text, number } of readLines(source)) {
    // Audacity puts a label's frequency range on a line of its own, after a backslash.
    if (text.startsWith('\\') || isComment(text)) continue;
    const [start, end, ...words] = text.split(/\s+/);
    const label = timedLabel(parseTime(start), parseTime(end), words.join(' '));
    if (!label) throw badLabelLine(source, number, 'a start time, a later end time and a name');
    labels.push(label);
  }
  return labels;
}

/** Labels in seconds, by recording. Lines are recording, channel, start, duration, name and perhaps a score. */
export async function readCtm(source: ByteSource): Promise<Map<string, TimedLabel[]>> {
  const recordings = new Map<string, TimedLabel[]>();
  const channels = new Map<string, string>();
  for await (const { text, number } of readLines(source)) {
    if (text.startsWith(';;') || isComment(text)) continue;
    const [key, channel, start, duration, name] = text.split(/\s+/);
    const label = timedLabel(parseTime(start), parseTime(start) + parseTime(duration), name);
    if (!label) throw badLabelLine(source, number, 'a recording, a channel, a start, a duration and a name');
    if (!recordings.has(key)) {
      recordings.set(key, []);
      channels.set(key, channel);
    }
    if (channels.get(key) !== channel) {
      throw new UserError(
        `${source.name}, line ${number}: "${key}" has labels on two channels, but channels are mixed into one. ` +
          'Save each as a recording with a name of its own.',
      );
    }
    recordings.get(key)!.push(label);
  }
  return recordings;
}

export function badLabelLine(source: ByteSource, line: number, expected: string): UserError {
  return new UserError(`${source.name}, line ${line}: expected ${expected}. Mend or remove the line.`);
}
