import { formatCount } from '../base/units.ts';

/** "1 run", "2 runs". */
export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** "a, b and 3 more". */
export function firstFew(names: readonly string[], most: number): string {
  const rest = names.length > most ? ` and ${formatCount(names.length - most)} more` : '';
  return names.slice(0, most).join(', ') + rest;
}
