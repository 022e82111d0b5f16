import type { ByteSource } from '../../base/bytes.ts';
import { groupBy } from '../../base/lists.ts';
import { SMALL_GAP, readExactly } from '../../formats/byte-reader.ts';

const MAX_SPAN = 1 << 20;
const CONCURRENT_READS = 8;

interface Range {
  readonly source: ByteSource;
  readonly offset: number;
  readonly length: number;
}

/** Ranges that one read covers. */
interface Span<T> {
  readonly ranges: T[];
  end: number;
}

/** Reads many ranges in few calls, and visits each in no set order. Its bytes may not be kept. */
export async function readRanges<T extends Range>(
  ranges: readonly T[],
  visit: (range: T, bytes: Uint8Array) => void,
): Promise<void> {
  await forEachAtOnce(coalesce(ranges), async (span) => {
    const { source, offset } = span.ranges[0];
    const bytes = await readExactly(source, offset, span.end - offset);
    for (const range of span.ranges) {
      visit(range, bytes.subarray(range.offset - offset, range.offset - offset + range.length));
    }
  });
}

/** Works on a few items at a time. After a failure nothing new is begun, and nothing is left running. */
export async function forEachAtOnce<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  let next = 0;
  const failures: unknown[] = [];
  const worker = async (): Promise<void> => {
    while (next < items.length && failures.length === 0) {
      await work(items[next++]).catch((error: unknown) => failures.push(error));
    }
  };
  await Promise.all(Array.from({ length: CONCURRENT_READS }, worker));
  if (failures.length > 0) throw failures[0];
}

function coalesce<T extends Range>(ranges: readonly T[]): Span<T>[] {
  const spans: Span<T>[] = [];
  for (const group of groupBy(ranges, (range) => range.source).values()) {
    let span: Span<T> | undefined;
    for (const range of group.sort((a, b) => a.offset - b.offset)) {
      const end = range.offset + range.length;
      const tooLong = span && end > span.end && end - span.ranges[0].offset > MAX_SPAN;
      if (!span || tooLong || range.offset - span.end > SMALL_GAP) spans.push((span = { ranges: [], end }));
      span.ranges.push(range);
      span.end = Math.max(span.end, end);
    }
  }
  return spans;
}
