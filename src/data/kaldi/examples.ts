import { UserError } from '../../base/errors.ts';
import type { ByteReader } from '../../formats/byte-reader.ts';
import { readMarker } from '../../formats/kaldi/basic.ts';
import { type Example, locateExample, readExample, withConstants } from '../../formats/kaldi/examples.ts';
import type { Features, InputFile, Intake } from '../importer.ts';
import { readTable } from './table.ts';

const MAX_COPIES = 1000;

/** Takes in each nnet2 example as a short utterance that brings its own context and labels. */
export async function importExamples(file: InputFile, intake: Intake): Promise<void> {
  for await (const { key, value } of readTable(file, intake, parseExample))
    await addExample(key, value, intake);
}

/** Frames are left where they lie, unless they are text or must be joined with constants. */
function parseExample(reader: ByteReader): Example<Features> {
  const binary = readMarker(reader);
  const start = reader.position;
  const located = binary ? locateExample(reader) : undefined;
  if (located?.constants.length === 0) {
    const stored = located.frames;
    const { rows, cols } = stored;
    return { ...located, frames: { source: reader.source, stored, firstRow: 0, firstCol: 0, rows, cols } };
  }
  reader.position = start;
  const example = readExample(reader, binary);
  return { ...example, frames: withConstants(example) };
}

async function addExample(key: string, example: Example<Features>, intake: Intake): Promise<void> {
  const unique = unusedKey(key, intake);
  const labelled = example.labels.starts.length - 1;
  const margin = { left: example.leftContext, right: example.frames.rows - example.leftContext - labelled };
  if (margin.right < 0) {
    return intake.skip(
      unique,
      `it has ${labelled} labels for ${example.frames.rows} rows, as Kaldi’s nnet-get-weighted-egs writes by mistake. ` +
        'Make the examples again with get-weighted-egs',
    );
  }
  // Keys are `utterance-frame`, and an utterance's examples must stay on one side of a validation split.
  await intake.addFeatures(unique, example.frames, { margin, speaker: key.replace(/-\d+$/, '') });
  await intake.addLabels(unique, { kind: 'posteriors', posteriors: example.labels });
}

/** Kaldi repeats an example under one key to give it more weight. */
function unusedKey(key: string, intake: Intake): string {
  let unique = key;
  for (let copy = 2; intake.has(unique); copy++) {
    if (copy > MAX_COPIES)
      throw new UserError(`More than ${MAX_COPIES} examples have the key ${key}. Make keys unique.`);
    unique = `${key} (copy ${copy})`;
  }
  return unique;
}
