import type { ByteSource } from '../../base/bytes.ts';
import { readLines } from '../lines.ts';
import { badLabelLine, parseTime } from '../spans.ts';

/** An utterance within a recording, in seconds. */
export interface Segment {
  readonly key: string;
  readonly recording: string;
  readonly start: number;
  /** Infinite if it runs to the end. */
  readonly end: number;
}

/** Kaldi's `segments` file. */
export async function* readSegments(source: ByteSource): AsyncGenerator<Segment, void> {
  for await (const { text, number } of readLines(source)) {
    const [key, recording, from, to, ...rest] = text.split(/\s+/);
    const [start, end] = [parseTime(from), Number(to) === -1 ? Infinity : parseTime(to)];
    if (!(start <= end) || rest.length > 0) {
      throw badLabelLine(
        source,
        number,
        'an utterance, a recording, a start and a later end, and no channel',
      );
    }
    yield { key, recording, start, end };
  }
}
