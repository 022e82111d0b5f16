// The options of the comparison, which the command that packs it passes on.
import type { Command } from 'commander';
import { netsOption } from '../options.ts';

export interface CompareOptions {
  readonly nets: string[];
  readonly software?: boolean;
}

export function addCompareOptions(command: Command): Command {
  return command
    .addOption(netsOption())
    .option('--software', 'accept a software adapter, to try the comparison out; no target is judged');
}

export function compareArguments({ nets, software }: CompareOptions): string[] {
  return ['--nets', ...nets, ...(software ? ['--software'] : [])];
}
