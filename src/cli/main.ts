#!/usr/bin/env node
import { constants } from 'node:os';
import { Command } from 'commander';
import { description, version } from '../../package.json';
import { messageOf, UserError } from '../base/errors.ts';
import * as job from './cluster/job.ts';
import * as combineEgs from './commands/combine-egs-discriminative.ts';
import * as copyFeats from './commands/copy-feats.ts';
import * as getWeightedEgs from './commands/get-weighted-egs.ts';
import * as bench from './commands/bench.ts';
import * as convert from './commands/convert.ts';
import * as evaluate from './commands/evaluate.ts';
import * as forward from './commands/forward.ts';
import * as info from './commands/info.ts';
import * as serve from './commands/serve.ts';
import * as train from './commands/train.ts';

const COMMANDS = [
  serve,
  train,
  job,
  forward,
  evaluate,
  convert,
  info,
  copyFeats,
  getWeightedEgs,
  combineEgs,
  bench,
];

/** A fault of ours, unlike bad input or a refusal by the system, is shown with its stack. */
function describe(error: unknown): string {
  const expected = error instanceof UserError || (error instanceof Error && 'syscall' in error);
  return !expected && error instanceof Error ? (error.stack ?? error.message) : messageOf(error);
}

// Leaving through `exit` lets scratch and half-written files be removed. A command may listen too, and take over.
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  process.on(
    signal,
    () => process.listenerCount(signal) === 1 && process.exit(128 + constants.signals[signal]),
  );
}
// A reader that has seen enough, such as `head`, is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
// Nor may the loss of whoever read the progress end a run.
process.stderr.on('error', () => {});

const program = new Command('nerv-studio').description(description).version(version);
for (const command of COMMANDS) command.register(program);
// Commander's own default command would take a misspelt command for an argument of `serve`.
const args = process.argv.slice(2);
const serving = args.length === 0 || /^--(port|no-open)/.test(args[0]);
try {
  await program.parseAsync(serving ? ['serve', ...args] : args, { from: 'user' });
} catch (error) {
  console.error(`nerv-studio: ${describe(error)}`);
  process.exitCode = 1;
}
// Dawn keeps the event loop alive, so leave once the output has drained.
process.stdout.write('', () => process.exit());
