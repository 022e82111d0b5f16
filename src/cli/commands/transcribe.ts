import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { UserError } from '../../base/errors.ts';
import { endingOf, fileNameOf } from '../../data/files/paths.ts';
import {
  formatTranscript,
  type Transcript,
  TRANSCRIPT_FORMATS,
  type TranscriptFormat,
} from '../../formats/transcripts.ts';
import { transcribe } from '../../inference/transcribe.ts';
import { writeFolder, writeOutput, writeText } from '../../node/output.ts';
import { addAudioArguments, type AudioOptions, withAudioJob } from '../audio-arguments.ts';
import { addDecodingOptions, type DecodingFlags, decodingOf } from '../decoding-options.ts';

interface Options extends AudioOptions, DecodingFlags {
  readonly format?: TranscriptFormat;
  readonly out?: string;
}

type Produce = (visit: (transcript: Transcript) => Promise<void>) => Promise<void>;

const FORMATS = Object.keys(TRANSCRIPT_FORMATS) as TranscriptFormat[];

export function register(program: Command): void {
  const command = addAudioArguments(program.command('transcribe'))
    .description('write the words of recordings, as text, CTM or subtitles')
    .addOption(new Option('--format <name>', "(default: by --out's ending, or text)").choices(FORMATS))
    .option('--out <path>', 'a file, or a new folder for the subtitles of several recordings (default: -)');
  addDecodingOptions(command).action((path: string, audio: string[], options: Options) =>
    withAudioJob(path, audio, options, ({ model, setting, host, backend }) =>
      writeTranscripts(options, async (visit) =>
        transcribe(model, await decodingOf(model, options, host), setting, host, backend, visit),
      ),
    ),
  );
}

function writeTranscripts({ out = '-', format: given }: Options, produce: Produce): Promise<void> {
  const named = FORMATS.find((name) => TRANSCRIPT_FORMATS[name].ending === endingOf(out));
  const format = given ?? named ?? 'text';
  if (named && named !== format && named !== 'text')
    throw new UserError(`${out} is no name for --format ${format}. Change one or the other.`);
  const isSubtitles = format === 'srt' || format === 'vtt';
  if (isSubtitles && !named && out !== '-')
    return writeFolder(out, (folder) => produce(fileEach(folder, format)));
  return writeOutput(out, async (sink) => {
    const write = (transcript: Transcript): Promise<void> =>
      sink.write(new TextEncoder().encode(formatTranscript(transcript, format)));
    if (!isSubtitles) return produce(write);
    let only: Transcript | undefined;
    await produce(async (transcript) => {
      if (only)
        throw new UserError(
          `Subtitles take a file for each recording. Give --format ${format} --out FOLDER.`,
        );
      only = transcript;
    });
    await write(only!);
  });
}

/** Keys that differ may give one file name, and some file systems take no heed of case. */
function fileEach(folder: string, format: TranscriptFormat): (transcript: Transcript) => Promise<void> {
  const taken = new Set<string>();
  return (transcript) => {
    const stem = fileNameOf(transcript.key);
    let name = stem;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${stem}-${copy}`;
    taken.add(name.toLowerCase());
    return writeText(
      join(folder, name + TRANSCRIPT_FORMATS[format].ending),
      formatTranscript(transcript, format),
    );
  };
}
