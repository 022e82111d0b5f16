// The flags for recordings, HTK, tables and whole folders.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import type { DataFile, FrontEnd } from '../data/config.ts';
import { dataFilesOf, recognise } from '../data/drop/recognise.ts';
import { sampleOf } from '../data/files/sample.ts';
import type { Answers } from '../data/drop/types.ts';
import { readFeatureConfig } from '../data/importers/feature-config.ts';
import { LABEL_RULE, TABLE_ROWS } from '../data/importers/options.ts';
import { dropText, questionText } from './drop-text.ts';
import { collect } from './options.ts';

export interface SourceOptions extends Pick<FrontEnd, 'labelFrom' | 'tableRows' | 'gapLabel'> {
  readonly data?: string[];
  readonly answer?: Answers;
  /** Not a flag: whether the criterion has a use for lattices. */
  readonly forLattices?: boolean;
  readonly featureConfig?: string;
}

export function addLabelRuleOption(command: Command): Command {
  const help = 'with no label files: folder, name, or a part of the name such as name:1 or name:-1';
  return command.option('--label-from <rule>', help, (rule) => {
    if (LABEL_RULE.test(rule)) return rule;
    throw new InvalidArgumentError('Give folder, name, name:1, name:2 … or name:-1 for the last part.');
  });
}

export function addDropOptions(command: Command): Command {
  return command
    .option('--data <path>', 'a folder, bundle or file whose parts are to be recognised', collect)
    .option('--answer <question=choice>', 'answer what --data asks', addAnswer)
    .option('--gap-label <name>', 'the class of frames that no timed label covers')
    .addOption(
      new Option('--table-rows <kind>', 'what the rows of a table with no keys are').choices(TABLE_ROWS),
    );
}

export function addAnswer(text: string, earlier: Answers = {}): Answers {
  const [, id, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (id) return { ...earlier, [id]: value };
  throw new InvalidArgumentError('Write QUESTION=CHOICE, as the question shows it.');
}

/** The files that --data finds, and the front-end settings of it and of the other flags. */
export async function readSourceOptions(
  options: SourceOptions,
  host: FileHost,
): Promise<{ files?: DataFile[]; frontEnd: Partial<FrontEnd> }> {
  const { labelFrom, tableRows, gapLabel, featureConfig } = options;
  const given = Object.entries({ labelFrom, tableRows, gapLabel }).filter(([, value]) => value !== undefined);
  const config = featureConfig
    ? await readFeatureConfig(await sampleOf(await host.open(featureConfig)))
    : undefined;
  const frontEnd = { ...Object.fromEntries(given), ...config };
  if (!options.data) return { frontEnd };

  const drop = await recognise(options.data, host, {
    answers: options.answer,
    frontEnd,
    lattices: options.forLattices,
  });
  console.error(dropText(drop, !drop.files.some(({ role }) => role === 'features')));
  const open = drop.questions.filter(({ answer }) => answer === undefined);
  if (open.length > 0) throw new UserError(open.map(questionText).join('\n'));
  for (const [id, value] of Object.entries(options.answer ?? {})) {
    if (drop.questions.some((question) => question.id === id && question.answer === value)) continue;
    throw new UserError(`--answer ${id}=${value} answers nothing that was asked. Correct or remove it.`);
  }
  return { files: dataFilesOf(drop), frontEnd: { ...drop.frontEnd, ...frontEnd } };
}
