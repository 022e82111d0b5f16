import type { Command } from 'commander';
import type { ByteSink } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { csvOf } from '../../base/spreadsheet.ts';
import { counted, firstFew, formatCount } from '../../base/units.ts';
import { endingOf, pathMaker } from '../../data/files/paths.ts';
import {
  type AlignedRecording,
  ctmOf,
  type Fit,
  fitOf,
  textGridOf,
  type Unaligned,
} from '../../formats/alignments.ts';
import { align } from '../../inference/aligner.ts';
import { vocabularyOf } from '../../inference/model.ts';
import { openSpeech } from '../../inference/speech.ts';
import type { DataOptions } from '../../node/data-options.ts';
import { type NodeHost, withNodeHost } from '../../node/host.ts';
import { dataFor } from '../../node/model-data.ts';
import { writeFolder, writeOutput, writeOutputs } from '../../node/output.ts';
import { addBackendOptions, type BackendOptions, withBackend } from '../backend-options.ts';
import { addDropOptions, addFileOptions } from '../data-options.ts';
import { logDrop } from '../messages.ts';
import { openModel } from '../model-options.ts';
import { collect, refuseIdle } from '../options.ts';
import { log, showTask } from '../status.ts';

/** Lines of each list that are printed. The report has them all. */
const SHOWN = 10;

interface Options extends DataOptions, BackendOptions {
  readonly out: string;
  readonly tokens?: boolean;
  readonly report?: string;
}

type Write = (recording: AlignedRecording, units: string) => Promise<void>;

export function register(program: Command): void {
  const command = program
    .command('align')
    .description('find when each word and phone of a transcript is said, and write TextGrids or a CTM')
    .argument('<model>', "a recogniser: a run's folder, or a .nerv or .safetensors file")
    .requiredOption(
      '--out <path>',
      'a new folder for a TextGrid of each recording, or FILE.ctm, or - for a CTM',
    )
    .option('--tokens', 'give the CTM phones or letters and pauses, in place of words')
    .option('--report <file.csv>', 'list how well every utterance fits its text, the worst first');
  addDropOptions(addBackendOptions(command).optionsGroup('Data:'))
    .option('--feats <spec>', 'in place of --data: a wav.scp, a manifest, or recordings', collect)
    .option('--labels <spec>', 'their transcripts', collect);
  addFileOptions(command, 'segments')
    .option('--tier <name>', 'the tier that has the transcripts, if those are TextGrids')
    .option('--lexicon <file>', 'pronunciations for more words, if the model has phones');
  command.action((path: string, options: Options) =>
    withNodeHost(options.threads, (host) => run(path, options, host)),
  );
}

async function run(path: string, options: Options, host: NodeHost): Promise<void> {
  const { out, report } = options;
  const isCtm = out === '-' || endingOf(out) === '.ctm';
  refuseIdle('--tokens', options.tokens && !isCtm, 'on TextGrids, which have both tiers');
  if (!options.data && !options.feats)
    throw new UserError('Name the recordings and their transcripts with --data.');
  const produce = (write: Write): Promise<void> =>
    writeOutputs(report ? [report] : [], ([sink]) => alignInto(write, sink, path, options, host));
  if (isCtm) {
    const of = options.tokens ? 'tokens' : 'words';
    return writeOutput(out, (sink) =>
      produce((recording) => sink.write(new TextEncoder().encode(ctmOf(recording, of)))),
    );
  }
  const pathOf = pathMaker('.TextGrid');
  return writeFolder(out, (addFile) =>
    produce((recording, units) =>
      addFile(pathOf(recording.name), (sink) => sink.write(Buffer.from(textGridOf(recording, units)))),
    ),
  );
}

async function alignInto(
  write: Write,
  report: ByteSink | undefined,
  path: string,
  options: Options,
  host: NodeHost,
): Promise<void> {
  const imported = await openModel(path, {}, host);
  const { model } = imported;
  const { units } = vocabularyOf(model);
  refuseIdle('--lexicon', options.lexicon && units === 'letters', 'on a model of letters');
  const setting = await dataFor(imported, options, host, { model, task: 'transcripts', onDrop: logDrop });
  const watch = { onProgress: showTask };
  const speech = await openSpeech(model, { ...setting, ...watch }, host);
  const fits: Fit[] = [];
  const visit = (recording: AlignedRecording): Promise<void> => {
    for (const utterance of recording.utterances) fits.push(fitOf(utterance));
    return write(recording, units);
  };
  const unaligned = await withBackend(options.backend, host, (backend) =>
    align(model, speech, backend, visit, watch),
  );
  fits.sort((a, b) => a.fit - b.fit);
  const faults = listed(unaligned.map(({ key, cause }) => `${key}: ${cause}`));
  if (fits.length === 0) throw new UserError(['Nothing could be aligned.', ...faults].join('\n'));
  await report?.write(new TextEncoder().encode(reportOf(fits, unaligned)));
  const lines = [
    `Aligned ${counted(fits.length, 'utterance')}. The worst fits to the text, from 0 to 1:`,
    ...listed(fits.map(fitText)),
    ...(faults.length > 0 ? ['Not aligned:', ...faults] : []),
    ...(speech.unspelt.length > 0
      ? [`Words that cannot be spelt, and have no ${units}: ${firstFew(speech.unspelt, SHOWN)}`]
      : []),
  ];
  log(lines.join('\n'));
}

function listed(lines: readonly string[]): string[] {
  const more =
    lines.length > SHOWN ? [`and ${formatCount(lines.length - SHOWN)} more, which --report lists`] : [];
  return [...lines.slice(0, SHOWN), ...more].map((line) => `  ${line}`);
}

function fitText({ key, fit, worstWord }: Fit): string {
  return `${fit.toFixed(3)}  ${key}${worstWord ? `, worst at "${worstWord.name}" (${worstWord.start.toFixed(2)} s)` : ''}`;
}

function reportOf(fits: readonly Fit[], unaligned: readonly Unaligned[]): string {
  return csvOf(
    ['utterance', 'fit', 'worst word', 'seconds', 'problem'],
    [
      ...unaligned.map(({ key, cause }) => [key, '', '', '', cause]),
      ...fits.map(({ key, fit, worstWord: word }) => [
        key,
        fit.toFixed(4),
        word?.name,
        word?.start.toFixed(2),
        '',
      ]),
    ],
  );
}
