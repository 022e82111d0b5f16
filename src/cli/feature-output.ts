// Where features can be written: a Kaldi archive, one file of another format, or a folder of such files.
import { gzipSync } from 'node:zlib';
import type { ByteSink } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import type { RowBlock, RowBlocks } from '../base/matrix.ts';
import { endingOf, fileNameOf } from '../data/files/paths.ts';
import type { UtteranceDetails } from '../data/importer.ts';
import { encodeHtk } from '../formats/htk/features.ts';
import { ArchiveWriter } from '../formats/kaldi/archive-writer.ts';
import { encodeCsv } from '../formats/tables/csv.ts';
import { encodeNpy } from '../formats/tables/npy.ts';
import type { OutputVisitor } from '../inference/forward.ts';
import { writeFolder, writeOutput, writeOutputs } from '../node/output.ts';
import { archiveToWrite, prefixOf } from '../node/specifiers.ts';

type Encoder = (block: RowBlock, details: UtteranceDetails) => Uint8Array;
type Producer = (write: OutputVisitor) => Promise<void>;

const ENCODERS = new Map<string, Encoder>([
  ['htk', (block, { period }) => encodeHtk(block, period)],
  ['npy', (block) => encodeNpy(block)],
  ['csv', (block) => encodeCsv(block, ',')],
  ['tsv', (block) => encodeCsv(block, '\t')],
]);
const HTK_ENDINGS = /^(mfc|mfcc|plp|fbank|fbk|fea)$/;
const OTHER_FORMS = 'htk:, npy:, csv: or tsv: and a folder, or one such file';

/** The format of the files that a target names. Nothing, for an archive or for what cannot be written. */
export function fileFormatOf(target: string): string | undefined {
  const format = prefixOf(target) ?? endingOf(target).slice(1).replace(HTK_ENDINGS, 'htk');
  return ENCODERS.has(format) ? format : undefined;
}

/** Writes what `produce` gives, whole or not at all. */
export function writeFeatures(target: string, produce: Producer): Promise<void> {
  const format = fileFormatOf(target);
  if (!format)
    return writeArchive(
      target,
      (archive) => produce((key, blocks) => archive.writeMatrix(key, blocks)),
      OTHER_FORMS,
    );
  if (!prefixOf(target)) return writeSingle(target, format, produce);
  const folder = target.slice(format.length + 1);
  if (folder === '' || folder === '-')
    throw new UserError(`"${target}" names no folder. Add one, or write an archive to a pipe.`);
  return writeEach(folder, format, produce);
}

/** `otherForms` are those that the command can write besides. */
export function writeArchive<T>(
  specifier: string,
  produce: (archive: ArchiveWriter) => Promise<T>,
  otherForms?: string,
): Promise<T> {
  const { path, text, script } = archiveToWrite(specifier, otherForms);
  return writeOutputs(script ? [path, script] : [path], async ([sink, lines]) => {
    const archive = new ArchiveWriter(
      endingOf(path) === '.gz' ? gzipped(sink) : sink,
      !text,
      lines && { sink: lines, path },
    );
    const result = await produce(archive);
    await archive.flush();
    return result;
  });
}

/** Gzip members that follow one another are one gzip file. */
function gzipped(sink: ByteSink): ByteSink {
  return { write: (bytes) => sink.write(gzipSync(bytes)) };
}

async function encode(
  sink: ByteSink,
  format: string,
  blocks: RowBlocks,
  details: UtteranceDetails,
): Promise<void> {
  for await (const block of blocks) await sink.write(ENCODERS.get(format)!(block, details));
}

function writeSingle(path: string, format: string, produce: Producer): Promise<void> {
  let written = false;
  return writeOutput(path, (sink) =>
    produce((_, blocks, details) => {
      if (written) {
        throw new UserError(
          `${path} can hold one utterance, but there are more. Write to ${format}:FOLDER for a file each.`,
        );
      }
      written = true;
      return encode(sink, format, blocks, details);
    }),
  );
}

function writeEach(folder: string, format: string, produce: Producer): Promise<void> {
  return writeFolder(folder, (addFile) =>
    produce((key, blocks, details) =>
      addFile(`${fileNameOf(key)}.${format}`, (sink) => encode(sink, format, blocks, details)),
    ),
  );
}
