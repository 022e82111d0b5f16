import { type Command, Option } from 'commander';
import type { ByteSink } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { endingOf, fileNameOf, pathMaker } from '../../data/files/paths.ts';
import {
  formatTranscript,
  type Transcript,
  TRANSCRIPT_FORMATS,
  type TranscriptFormat,
} from '../../formats/transcripts/write.ts';
import { transcribe } from '../../inference/transcribe.ts';
import { writeFolder, writeOutput } from '../../node/output.ts';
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
  const write = (sink: ByteSink, transcript: Transcript): Promise<void> =>
    sink.write(Buffer.from(formatTranscript(transcript, format)));
  if (isSubtitles && !named && out !== '-') {
    const pathOf = pathMaker(TRANSCRIPT_FORMATS[format].ending);
    return writeFolder(out, (addFile) =>
      produce((transcript) => addFile(pathOf(fileNameOf(transcript.key)), (sink) => write(sink, transcript))),
    );
  }
  return writeOutput(out, async (sink) => {
    if (!isSubtitles) return produce((transcript) => write(sink, transcript));
    let only: Transcript | undefined;
    await produce(async (transcript) => {
      if (only)
        throw new UserError(
          `Subtitles take a file for each recording. Give --format ${format} --out FOLDER.`,
        );
      only = transcript;
    });
    await write(sink, only!);
  });
}
