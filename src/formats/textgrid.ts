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
