// The flags that say where data comes from, and how it is read.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { FrontEnd } from '../data/config.ts';
import type { Answers } from '../data/drop/types.ts';
import {
  COLUMN_USES,
  type ColumnUse,
  LETTER_CASE,
  NO_SPEAKERS,
  OWN_RATE,
  PATH_RULE,
  TABLE_ROWS,
} from '../data/importers/options.ts';
import { textSchema } from '../data/text/options.ts';
import type { FileFlag, Purpose } from '../node/data-options.ts';
import { collect, realNumber, wholeNumber } from './options.ts';

const FILE_FLAGS: Record<FileFlag, [value: string, help: string]> = {
  feats: [
    '<spec>',
    'a Kaldi specifier, an HTK list, a table, a manifest, a folder or bundle of recordings, or -',
  ],
  labels: ['<spec>', "alignments, posteriors, transcripts or other labels; 'ali.*.gz' names several"],
  stream: ['<name=spec>', 'features for another input of the graph'],
  weights: ['<spec>', 'a vector of frame weights for each utterance'],
  cmvn: ['<spec>', 'CMVN statistics: by speaker, by utterance, or one matrix for all'],
  segments: ['<file>', "Kaldi's list of the utterances within recordings"],
};

/** For a command that takes only some of the flags of `addDataOptions`. */
export function addFileOptions(command: Command, ...flags: FileFlag[]): Command {
  for (const flag of flags) {
    const [value, help] = FILE_FLAGS[flag];
    command.option(`--${flag} ${value}`, help, collect);
    if (flag === 'cmvn')
      command.option('--utt2spk <file>', 'speakers, if the statistics are by speaker', collect);
  }
  return command;
}

export function addDataOptions(command: Command, purpose: Purpose): Command {
  for (const [flag, [value, help]] of Object.entries(FILE_FLAGS)) {
    command.option(`--${flag} ${value}`, help, collect);
    if (purpose === 'train') command.option(`--cv-${flag} ${value}`, 'the same for validation', collect);
  }
  command
    .option('--utt2spk <file>', 'speakers, for CMVN and for splitting off validation data', collect)
    .option(
      '--reco2file-and-channel <file>',
      'the recording that each file and channel of a CTM stands for',
      collect,
    )
    .option('--utt2uniq <file>', 'the original of each augmented copy, to keep them in one set', collect)
    .option('--class-names <file>', 'a Kaldi symbol table or an HTK dictionary')
    .option('--transition-model <file>', 'the final.mdl that turns transition-ids into pdfs')
    .option('--phones', 'turn transition-ids into phones instead')
    .option(
      '--length-tolerance <frames>',
      'trim lengths that differ by this much (default: 4)',
      wholeNumber(0, 1000),
    )
    .option('--max-skipped <share>', 'stop if more of a set is unusable (default: 0.1)', realNumber(0, 1));
  addLabelOptions(command);
  return purpose === 'train' ? addFrontEndOptions(addTextOptions(addDropOptions(command))) : command;
}

function addTextOptions(command: Command): Command {
  const { case: letters, unicode } = textSchema.shape;
  return command
    .option('--noise <path>', 'recordings to mix in while training', collect)
    .option('--lexicon <file>', 'pronunciations, so that a recogniser learns phones and not letters')
    .addOption(
      new Option('--text-case <case>', 'what the letters of transcripts become').choices(
        letters.unwrap().options,
      ),
    )
    .option('--keep-punctuation', 'learn the punctuation of transcripts too')
    .option('--keep-tags', 'learn tags such as [noise] and <unk> too')
    .addOption(
      new Option('--unicode <form>', 'the normal form of transcripts (default: NFKC)').choices(
        unicode.unwrap().options,
      ),
    );
}

export function addFrontEndOptions(command: Command): Command {
  return addReadingOptions(command)
    .option('--norm-vars', 'with --cmvn, normalise variances too')
    .option('--deltas <order>', 'append deltas: 2 is what add-deltas gives', wholeNumber(0, 3));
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
    .option('--label-rate <hertz>', 'the rate at which .phn and .wrd files count samples, or own', (text) =>
      text === OWN_RATE ? text : wholeNumber(1, 1e6)(text),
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
