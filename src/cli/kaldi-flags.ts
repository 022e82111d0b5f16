import { type Command, InvalidArgumentError, Option } from 'commander';
import { UserError } from '../base/errors.ts';
import { log } from './status.ts';

export const MAX_INT = 2 ** 31 - 1;
const [NOTHING_DONE, FATAL] = [1, 255];

/** Gives a command the exit statuses of Kaldi's tools. `run` says whether it did anything. */
export async function exitAsKaldi(run: () => Promise<boolean>): Promise<void> {
  try {
    process.exitCode = (await run()) ? 0 : NOTHING_DONE;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    log(`nerv-studio: ${(await import('./messages.ts')).errorText(error)}`);
    process.exitCode = FATAL;
  }
}

/** Adds a switch in Kaldi's manner: `--name`, `--name=true` or `--name=false`. */
export function addSwitch(command: Command, name: string, help: string, preset: boolean): void {
  command.addOption(new Option(`--${name} <true|false>`, help).argParser(parseSwitch).default(preset));
  // Commander would take the next argument as the value of a bare switch.
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args) =>
    parseOptions(
      args.map((arg, i) =>
        arg === `--${name}` && !/^(true|false)$/.test(args[i + 1]) ? `${arg}=true` : arg,
      ),
    );
}

function parseSwitch(text: string): boolean {
  if (/^(true|t|1|)$/i.test(text)) return true;
  if (/^(false|f|0)$/i.test(text)) return false;
  throw new InvalidArgumentError('Give true or false.');
}
