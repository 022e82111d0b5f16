import { Option } from 'commander';
import { NETS } from '../src/analysis/benchmark.ts';

export function choice(flags: string, help: string, all: readonly string[], usual = all): Option {
  return new Option(flags, help).choices(all).default(usual);
}

export const netsOption = (): Option => choice('--nets <names...>', 'on which networks', Object.keys(NETS));
