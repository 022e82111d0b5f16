// Labels with times: TIMIT's .phn, Audacity's label tracks, HTK's .lab, xlabel's files and NIST's CTM.
import type { ByteSource } from '../base/bytes.ts';
import { getOrInsert } from '../base/lists.ts';
import type { ByChannel } from './audio/channels.ts';
import { allLines, badLine, readLines } from './lines.ts';
import { isComment } from './tables/layout.ts';
import { isXlabel, xlabelsIn } from './xlabel.ts';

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

/** Lines of start, end and name, or else xlabel's. The name may have spaces. */
export async function readLabelTrack(source: ByteSource): Promise<TimedLabel[]> {
  const lines = await allLines(source);
  if (isXlabel(lines.map(({ text }) => text))) return xlabelsIn(source, lines);
  const labels: TimedLabel[] = [];
  for (const { text, number } of lines) {
    // Audacity puts a label's frequency range on a line of its own, after a backslash.
    if (text.startsWith('\\') || isComment(text)) continue;
    const [start, end, ...words] = text.split(/\s+/);
    const label = timedLabel(parseTime(start), parseTime(end), words.join(' '));
    if (!label) throw badLine(source, number, 'a start time, a later end time and a name');
    labels.push(label);
  }
  return labels;
}

/** Labels in seconds. Lines are recording, channel, start, duration, name and perhaps a score. */
export async function readCtm(source: ByteSource): Promise<ByChannel<TimedLabel[]>> {
  const recordings: ByChannel<TimedLabel[]> = new Map();
  for await (const { text, number } of readLines(source)) {
    if (text.startsWith(';;') || isComment(text)) continue;
    const [key, channel, start, duration, name] = text.split(/\s+/);
    const label = timedLabel(parseTime(start), parseTime(start) + parseTime(duration), name);
    if (!label) throw badLine(source, number, 'a recording, a channel, a start, a duration and a name');
    const channels = getOrInsert(recordings, key, () => new Map());
    getOrInsert(channels, channel, () => []).push(label);
  }
  return recordings;
}

/** One line of a CTM, with its line end. The label is in seconds, and the score is from 0 to 1. */
export function ctmLine(key: string, { start, end, name }: TimedLabel, score?: number, channel = 1): string {
  // The ends are rounded, and not the duration, so that labels which touch never overlap.
  const [from, to] = [start, end].map((time) => Math.round(1000 * time) / 1000);
  const fields = [key, channel, from.toFixed(3), (to - from).toFixed(3), name.replace(/\s/g, '_')];
  return `${[...fields, ...(score === undefined ? [] : [score.toFixed(3)])].join(' ')}\n`;
}
