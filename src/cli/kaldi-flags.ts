import { type Command, InvalidArgumentError, Option } from 'commander';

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
