#!/usr/bin/env node
import { constants } from 'node:os';
import { Command } from 'commander';
import { description, version } from '../../package.json';
import { messageOf, UserError } from '../base/errors.ts';
import { watchStandardOutput } from './standard-output.ts';
import { log } from './status.ts';

/** Only the command that is named is set up: building every schema would slow each start. */
const COMMANDS = new Map<string, () => Promise<{ register(program: Command): void }>>([
  ['serve', () => import('./commands/serve.ts')],
  ['train', () => import('./commands/train.ts')],
  ['train-job', () => import('./cluster/job.ts')],
  ['forward', () => import('./commands/forward.ts')],
  ['align', () => import('./commands/align.ts')],
  ['evaluate', () => import('./commands/evaluate.ts')],
  ['transcribe', () => import('./commands/transcribe.ts')],
  ['detect', () => import('./commands/detect.ts')],
  ['convert', () => import('./commands/convert.ts')],
  ['info', () => import('./commands/info.ts')],
  ['copy-feats', () => import('./commands/copy-feats.ts')],
  ['get-weighted-egs', () => import('./commands/get-weighted-egs.ts')],
  ['combine-egs-discriminative', () => import('./commands/combine-egs-discriminative.ts')],
  ['bench', () => import('./commands/bench.ts')],
]);

/** A fault of ours, unlike bad input or a refusal by the system, is shown with its stack. */
async function describe(error: unknown): Promise<string> {
  if (error instanceof UserError) return (await import('./messages.ts')).errorText(error);
  return error instanceof Error && !('syscall' in error) ? (error.stack ?? error.message) : messageOf(error);
}

// Leaving through `exit` lets scratch and half-written files be removed. A command may listen too, and take over.
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  process.on(
    signal,
    () => process.listenerCount(signal) === 1 && process.exit(128 + constants.signals[signal]),
  );
}
watchStandardOutput();
// The loss of whoever read the progress must not end a run.
process.stderr.on('error', () => {});

const program = new Command('nerv-studio')
  .description(description)
  .version(version)
  // With their arguments, the commands would leave no room for what they do.
  .configureHelp({ subcommandTerm: (command) => command.name() });
// Commander's own default command would take a misspelt command for an argument of `serve`.
const args = process.argv.slice(2);
if (args.length === 0 || /^--(port|no-open)/.test(args[0])) args.unshift('serve');
// Help, and the hint after a misspelt command, need every command.
const named = COMMANDS.get(args[0]);
for (const load of named ? [named] : COMMANDS.values()) (await load()).register(program);
try {
  await program.parseAsync(args, { from: 'user' });
} catch (error) {
  log(`nerv-studio: ${await describe(error)}`);
  process.exitCode = 1;
}
// Dawn keeps the event loop alive, so leave once the output has drained.
process.stdout.write('', () => process.exit());
