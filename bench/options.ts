import { InvalidArgumentError, Option } from 'commander';
import { RACE_NETS } from './nets.ts';
import { TEMPORAL_NETS } from './temporal/problem.ts';

export function choice(flags: string, help: string, all: readonly string[], usual = all): Option {
  return new Option(flags, help).choices(all).default(usual);
}

export const netsOption = (): Option =>
  choice('--nets <names...>', 'on which networks', [
    ...Object.keys(RACE_NETS),
    ...Object.keys(TEMPORAL_NETS),
  ]);

/** Those of the names that the table has. */
export function netsIn<Name extends string>(table: Record<Name, unknown>, names: readonly string[]): Name[] {
  return names.filter((name): name is Name => name in table);
}

export function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number above 0.');
}
