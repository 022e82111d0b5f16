// Where features can be written: a Kaldi archive, one file of another format, or a folder of such files.
import { existsSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { ByteSink } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import type { Matrix } from '../base/matrix.ts';
import { fileNameOf } from '../data/files/paths.ts';
import type { FeatureVisitor } from '../data/feature-stream.ts';
import type { UtteranceDetails } from '../data/importer.ts';
import { encodeHtk } from '../formats/htk/features.ts';
import { ArchiveWriter } from '../formats/kaldi/archive-writer.ts';
import { encodeCsv } from '../formats/tables/csv.ts';
import { encodeNpy } from '../formats/tables/npy.ts';
import { writeFolder, writeOutput, writeOutputs, writing } from './output.ts';
import { archiveToWrite, isSpecifier } from './specifiers.ts';

type Encoder = (frames: Matrix, details: UtteranceDetails) => Uint8Array;
type Producer = (write: FeatureVisitor) => Promise<void>;

const ENCODERS = new Map<string, Encoder>([
  ['htk', (frames, { period }) => encodeHtk(frames, period)],
  ['npy', (frames) => encodeNpy(frames)],
  ['csv', (frames) => encodeCsv(frames, ',')],
  ['tsv', (frames) => encodeCsv(frames, '\t')],
]);
const HTK_ENDINGS = /^(mfc|mfcc|plp|fbank|fbk|fea)$/;

/** Writes what `produce` gives, whole or not at all. `compression` is one of Kaldi's methods. */
export function writeFeatures(
  target: string,
  compression: number | undefined,
  produce: Producer,
): Promise<void> {
  const [, prefix, folder] = /^(htk|npy|csv|tsv):(.+)$/s.exec(target) ?? [];
  const format =
    prefix ?? (isSpecifier(target) ? '' : extname(target).slice(1).toLowerCase().replace(HTK_ENDINGS, 'htk'));
  if (!ENCODERS.has(format)) {
    return writeArchive(target, (archive) =>
      produce((key, frames) =>
        archive.write(key, (out) =>
          compression ? out.compressedMatrix(frames, compression) : out.matrix(frames),
        ),
      ),
    );
  }
  if (compression) throw new UserError('Only Kaldi archives are compressed. Leave out --compress.');
  return prefix ? writeEach(folder, format, produce) : writeSingle(target, format, produce);
}

export function writeArchive<T>(
  specifier: string,
  produce: (archive: ArchiveWriter) => Promise<T>,
): Promise<T> {
  const { path, text, script } = archiveToWrite(specifier);
  const fill = async (archive: ArchiveWriter): Promise<T> => {
    const result = await produce(archive);
    await archive.flush();
    return result;
  };
  if (!script)
    return writeOutput(path, (sink) =>
      fill(new ArchiveWriter(path.endsWith('.gz') ? gzipped(sink) : sink, !text)),
    );
  return writeOutputs([path, script], ([sink, lines]) =>
    fill(new ArchiveWriter(sink, !text, { sink: lines, path })),
  );
}

/** Gzip members that follow one another are one gzip file. */
function gzipped(sink: ByteSink): ByteSink {
  return { write: (bytes) => sink.write(gzipSync(bytes)) };
}

function writeSingle(path: string, format: string, produce: Producer): Promise<void> {
  let written = false;
  return writeOutput(path, (sink) =>
    produce((_, frames, details) => {
      if (written) {
        throw new UserError(
          `${path} can hold one utterance, but there are more. Write to ${format}:FOLDER for a file each.`,
        );
      }
      written = true;
      return sink.write(ENCODERS.get(format)!(frames, details));
    }),
  );
}

function writeEach(folder: string, format: string, produce: Producer): Promise<void> {
  return writeFolder(folder, (draft) =>
    produce(async (key, frames, details) => {
      const name = `${fileNameOf(key)}.${format}`;
      if (existsSync(join(draft, name)))
        throw new UserError(`Two utterances would be written to ${name}. Make keys unique.`);
      const bytes = ENCODERS.get(format)!(frames, details);
      await writing(join(folder, name), () => writeFileSync(join(draft, name), bytes));
    }),
  );
}
