import { Command } from 'commander';
import { vi } from 'vitest';
import * as align from '../../src/cli/commands/align.ts';
import * as bench from '../../src/cli/commands/bench.ts';
import * as convert from '../../src/cli/commands/convert.ts';
import * as detect from '../../src/cli/commands/detect.ts';
import * as evaluate from '../../src/cli/commands/evaluate.ts';
import * as forward from '../../src/cli/commands/forward.ts';
import * as info from '../../src/cli/commands/info.ts';
import * as train from '../../src/cli/commands/train.ts';
import * as transcribe from '../../src/cli/commands/transcribe.ts';

/** Runs a command on models in this process, and gives what it printed to either stream. */
export async function runModel(...args) {
  const program = new Command().exitOverride();
  for (const command of [align, bench, convert, detect, evaluate, forward, info, train, transcribe])
    command.register(program);
  const spies = [vi.spyOn(console, 'log'), vi.spyOn(process.stderr, 'write')].map((spy) =>
    spy.mockImplementation(() => true),
  );
  try {
    await program.parseAsync(args, { from: 'user' });
    const [out, log] = spies.map(({ mock }) => mock.calls.join('\n'));
    return { out, log };
  } finally {
    spies.forEach((spy) => spy.mockRestore());
  }
}
