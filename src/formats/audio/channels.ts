// NIST's names for the channels of a file, which CTM files and Kaldi's reco2file_and_channel use.
import type { ByteSource } from '../../base/bytes.ts';
import { getOrInsert } from '../../base/lists.ts';
import { badLine, readLines } from '../lines.ts';

/** By file, and then by channel name. */
export type ByChannel<T> = Map<string, Map<string, T>>;

/** Adds the recordings of a `reco2file_and_channel` to `recordings`. */
export async function readRecordingChannels(
  source: ByteSource,
  recordings: ByChannel<string>,
): Promise<void> {
  for await (const { text, number } of readLines(source)) {
    if (text.startsWith('# ')) continue;
    const [recording, file, channel, extra] = text.split(/\s+/);
    if (!channel || extra) throw badLine(source, number, 'a recording, a file and a channel');
    getOrInsert(recordings, file, () => new Map()).set(channel, recording);
  }
}

/**
 * The place of each of a file's channels, from 0. Names run A, B … or 1, 2 … or 0, 1 …, and others choose nothing.
 * Nor does the first channel alone, since that is what tools write for any recording.
 */
export function channelNumbers(names: Iterable<string>): Map<string, number> {
  const all = [...names];
  const first = all.includes('0') ? 0 : 1;
  const numberOf = (name: string): number =>
    /^[a-z]$/i.test(name) ? parseInt(name, 36) - 10 : Number(name) - first;
  const chooses = all.every((name) => numberOf(name) >= 0) && all.some((name) => numberOf(name) > 0);
  return new Map(chooses ? all.map((name) => [name, numberOf(name)]) : []);
}
