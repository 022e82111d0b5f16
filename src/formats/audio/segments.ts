import type { ByteSource } from '../../base/bytes.ts';
import { badLine, readLines } from '../lines.ts';
import { parseTime } from '../spans.ts';

/** An utterance within a recording, in seconds. */
export interface Segment {
  readonly key: string;
  readonly recording: string;
  readonly start: number;
  /** Infinite if it runs to the end. */
  readonly end: number;
  /** From 0. */
  readonly channel?: number;
}

/** Kaldi's `segments` file. */
export async function* readSegments(source: ByteSource): AsyncGenerator<Segment, void> {
  for await (const { text, number } of readLines(source)) {
    if (text.startsWith('# ')) continue;
    const [key, recording, from, to, ...rest] = text.split(/\s+/);
    const [start, end] = [parseTime(from), Number(to) === -1 ? Infinity : parseTime(to)];
    if (!(start <= end) || !/^\d*$/.test(rest.join(' '))) {
      throw badLine(
        source,
        number,
        'an utterance, a recording, a start, a later end and perhaps a channel from 0',
      );
    }
    yield { key, recording, start, end, channel: rest.length > 0 ? Number(rest[0]) : undefined };
  }
}
