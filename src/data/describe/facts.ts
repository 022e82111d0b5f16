import { formatCount } from '../../base/units.ts';

/** Names and values, in the order in which they are shown. */
export type Facts = readonly (readonly [string, string])[];

const SHOWN = 5;

/** How many there are, and the first few. */
export function listed(items: Iterable<string>): string {
  const all = [...items];
  if (all.length === 0) return 'none';
  return `${formatCount(all.length)} (${all.slice(0, SHOWN).join(', ')}${all.length > SHOWN ? ', …' : ''})`;
}
