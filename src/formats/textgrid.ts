// Praat's TextGrids, in the long and the short text form.
import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { type TimedLabel, timedLabel } from './spans.ts';
import { decodeText } from './text.ts';

const MAX_BYTES = 1 << 28;
/** Praat reads only quoted texts and free-standing numbers, so the two forms are one. `!` starts a comment. */
const TOKEN = /"((?:[^"]|"")*)"|![^\r\n]*|(?<=[\s=])([-+]?[\d.][\d.e+-]*)(?=\s|$)/gi;

export interface Tier {
  readonly name: string;
  /** In seconds. Intervals with no text are left out. */
  readonly labels: TimedLabel[];
}

export function isTextGrid(text: string): boolean {
  return /^\s*File type = "ooTextFile( short)?"\s+(Object class = )?"TextGrid"/.test(text);
}

/** Its tiers of intervals. Tiers of points label no stretch of time, and are passed over. */
export async function readTextGrid(source: ByteSource): Promise<Tier[]> {
  if (source.size > MAX_BYTES) throw new UserError(`${source.name}: a TextGrid may have 256 MB at most.`);
  const content = decodeText(await source.read(0, source.size));
  const tokens = content.matchAll(TOKEN);
  const take = (group: number, expected: string): string => {
    let token = tokens.next().value;
    while (token?.[0].startsWith('!')) token = tokens.next().value;
    if (token?.[group] !== undefined) return token[group];
    const place = token ? `line ${content.slice(0, token.index).split('\n').length}` : 'at its end';
    throw new UserError(`${source.name}, ${place}: expected ${expected}. Save it again from Praat.`);
  };
  const text = (): string => take(1, 'a text in quotes').replaceAll('""', '"').trim();
  const number = (): number => Number(take(2, 'a number'));

  // The file's type, the object's class, and the times that all tiers share.
  for (const skip of [text, text, number, number]) skip();
  const tiers: Tier[] = [];
  for (let left = content.includes('<exists>') ? number() : 0; left > 0; left--) {
    const [kind, name, , , count] = [text(), text(), number(), number(), number()];
    const labels: TimedLabel[] = [];
    for (let i = 1; i <= count; i++) {
      const [start, end, mark] = [number(), kind === 'IntervalTier' ? number() : NaN, text()];
      if (kind !== 'IntervalTier' || !mark) continue;
      const label = timedLabel(Math.max(0, start), end, mark);
      if (!label)
        throw new UserError(`${source.name}: interval ${i} of "${name}" runs from ${start} to ${end}.`);
      labels.push(label);
    }
    if (kind === 'IntervalTier') tiers.push({ name, labels });
  }
  return tiers;
}

/**
 * The long form, to be saved as UTF-8. Each tier's labels must be in order and apart. Empty intervals fill the time
 * between them, as Praat's tiers have no gaps.
 */
export function textGridText(tiers: readonly Tier[], duration: number): string {
  const quoted = (text: string): string => `"${text.replaceAll('"', '""')}"`;
  const extent = (start: number, end: number): string[] => [`xmin = ${start}`, `xmax = ${end}`];
  const items = (name: string, all: string[][]): string[] =>
    all.flatMap((lines, i) => [`${name} [${i + 1}]:`, ...lines.map((line) => `    ${line}`)]);
  const bodies = tiers.map(({ name, labels }) => {
    const intervals = covering(labels, duration).map((own) => [
      ...extent(own.start, own.end),
      `text = ${quoted(own.name)}`,
    ]);
    const head = ['class = "IntervalTier"', `name = ${quoted(name)}`, ...extent(0, rounded(duration))];
    return [...head, `intervals: size = ${intervals.length}`, ...items('intervals', intervals)];
  });
  return [
    'File type = "ooTextFile"',
    'Object class = "TextGrid"',
    '',
    ...extent(0, rounded(duration)),
    'tiers? <exists>',
    `size = ${tiers.length}`,
    'item []:',
    ...items('item', bodies).map((line) => `    ${line}`),
    '',
  ].join('\n');
}

/** To a microsecond, so that times which differ only by rounding leave no sliver between them. */
function rounded(seconds: number): number {
  return Math.round(1e6 * seconds) / 1e6;
}

function covering(labels: readonly TimedLabel[], duration: number): TimedLabel[] {
  const intervals: TimedLabel[] = [];
  const reach = (time: number, name: string): void => {
    const [start, end] = [intervals.at(-1)?.end ?? 0, rounded(Math.min(time, duration))];
    if (end > start) intervals.push({ start, end, name });
  };
  for (const { start, end, name } of labels) {
    reach(start, '');
    reach(end, name);
  }
  reach(duration, '');
  return intervals;
}
