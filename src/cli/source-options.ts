// The flags that settle the plan: which files of a folder are used, and how they are read.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { parse } from '../base/schema.ts';
import { type FrontEnd, frontEndSchema } from '../data/config.ts';
import { recognise } from '../data/drop/recognise.ts';
import type { Answers, Drop, DropOptions } from '../data/drop/types.ts';
import { sampleOf } from '../data/files/sample.ts';
import { readFeatureConfig } from '../data/importers/feature-config.ts';
import {
  COLUMN_USES,
  type ColumnUse,
  LETTER_CASE,
  NO_SPEAKERS,
  PATH_RULE,
  READING_SETTINGS,
  TABLE_ROWS,
} from '../data/importers/options.ts';
import { isOpen, OpenQuestions } from '../data/plan/plan.ts';
import { collect, realNumber, wholeNumber } from './options.ts';
import { withSlashes } from './specifiers.ts';

export interface SourceOptions extends Pick<FrontEnd, (typeof READING_SETTINGS)[number]> {
  readonly data?: string[];
  readonly answer?: Answers;
  readonly column?: FrontEnd['columns'];
  readonly featureConfig?: string;
  readonly sampleRate?: number;
}

/** What bears on the roles of files, beside the flags. */
export interface DropContext extends Pick<DropOptions, 'lattices' | 'model'> {
  /** Hears what the files were taken for, before any open question is thrown. */
  onDrop?(drop: Drop): void;
}

export function addLabelOptions(command: Command): Command {
  const rules = 'folder, folder:2, name, or a part of the name such as name:1 or name:-1';
  const rule =
    (other?: string) =>
    (text: string): string => {
      if (text === other || PATH_RULE.test(text)) return text;
      throw new InvalidArgumentError(`Give ${rules}.`);
    };
  return command
    .option('--label-from <rule>', `with no label files: ${rules}`, rule())
    .option(
      '--speaker-from <rule>',
      `with no list of speakers: the same, or ${NO_SPEAKERS}`,
      rule(NO_SPEAKERS),
    )
    .addOption(
      new Option('--letter-case <rule>', 'whether Yes and yes are one class, or two').choices(LETTER_CASE),
    )
    .addOption(
      new Option('--table-rows <kind>', 'what the rows of a table with no keys are').choices(TABLE_ROWS),
    )
    .option('--gap-label <name>', 'the class of frames that no timed label covers')
    .option('--tier <name>', 'the tier of the TextGrids to learn')
    .option('--frame-period <ms>', 'of Kaldi features and tables, for timed labels', realNumber(0.01, 10_000))
    .option(
      '--label-rate <hertz>',
      'the rate at which .phn and .wrd files count samples',
      wholeNumber(1, 1e6),
    );
}

export function addReadingOptions(command: Command): Command {
  return command
    .option('--feature-config <file>', "an HTK config, or Kaldi's mfcc.conf or fbank.conf for recordings")
    .option('--sample-rate <hertz>', 'what recordings are resampled to', wholeNumber(1000, 768_000))
    .option('--column <name=use>', `what a table's column is: ${COLUMN_USES.join(', ')}`, addColumn);
}

export function addAnswerOption(command: Command): Command {
  return command.option(
    '--answer <question=choice>',
    'answer a question about a folder',
    (text, earlier: Answers = {}) => {
      const [, id, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
      if (id) return { ...earlier, [id]: value };
      throw new InvalidArgumentError('Write QUESTION=CHOICE, as the question shows it.');
    },
  );
}

export function addDropOptions(command: Command): Command {
  return addAnswerOption(
    command.option('--data <path>', 'a folder, bundle or file whose parts are to be recognised', collect),
  );
}

function addColumn(text: string, earlier: FrontEnd['columns'] = {}): FrontEnd['columns'] {
  const [, name, use] = /^(.+)=([^=]+)$/s.exec(text) ?? [];
  if (COLUMN_USES.includes(use as ColumnUse)) return { ...earlier, [name]: use as ColumnUse };
  throw new InvalidArgumentError(`Write a header or a number, then = and one of ${COLUMN_USES.join(', ')}.`);
}

/** The front end with the flags' settings; and what --data finds, whose own settings are added where none is given. */
export async function readSourceOptions(
  options: SourceOptions,
  base: FrontEnd,
  host: FileHost,
  { onDrop, ...context }: DropContext = {},
): Promise<{ drop?: Drop; frontEnd: FrontEnd }> {
  const { data, answer: answers, column, featureConfig, sampleRate } = options;
  if (answers && !data) throw new UserError('--answer goes with --data, which alone asks such questions.');
  const given: Partial<FrontEnd> = {
    ...Object.fromEntries(
      READING_SETTINGS.flatMap((name) => (options[name] === undefined ? [] : [[name, options[name]]])),
    ),
    ...(featureConfig &&
      (await readFeatureConfig(await sampleOf(await host.open(featureConfig)), base.audio?.channel))),
    ...((column ?? base.columns) && { columns: { ...base.columns, ...column } }),
  };
  const drop =
    data && (await recognise(data.map(withSlashes), host, { ...context, answers, frontEnd: given }));
  if (drop) {
    onDrop?.(drop);
    if (drop.questions.some(isOpen)) throw new OpenQuestions(drop.questions.filter(isOpen));
    for (const [id, value] of Object.entries(answers ?? {})) {
      if (drop.questions.some((question) => question.id === id && question.answer === value)) continue;
      throw new UserError(`The answer "${id}=${value}" fits nothing that was asked. Correct or remove it.`);
    }
  }
  const frontEnd = { ...base, ...drop?.frontEnd, ...given };
  const audio = sampleRate === undefined ? {} : { audio: { ...frontEnd.audio, sampleRate } };
  return { drop, frontEnd: parse(frontEndSchema, { ...frontEnd, ...audio }, 'The front end') };
}
