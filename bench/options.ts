import { InvalidArgumentError, Option } from 'commander';
import { NETS } from '../src/analysis/benchmark.ts';

export function choice(flags: string, help: string, all: readonly string[], usual = all): Option {
  return new Option(flags, help).choices(all).default(usual);
}

export const netsOption = (others: readonly string[] = []): Option =>
  choice('--nets <names...>', 'on which networks', [...Object.keys(NETS), ...others]);

export function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number above 0.');
}
