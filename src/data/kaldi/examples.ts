import { UserError } from '../../base/errors.ts';
import { readMarker } from '../../formats/kaldi/basic.ts';
import { type Example, readExample, withConstants } from '../../formats/kaldi/examples.ts';
import type { InputFile, Intake } from '../importer.ts';
import { readTable } from './table.ts';

const MAX_COPIES = 1000;

/** Takes in each nnet2 example as a short utterance that brings its own context and labels. */
export async function importExamples(file: InputFile, intake: Intake): Promise<void> {
  const entries = readTable(file, intake, (reader) => readExample(reader, readMarker(reader)));
  for await (const { key, value } of entries) await addExample(key, value, intake);
}

async function addExample(key: string, example: Example, intake: Intake): Promise<void> {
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
  await intake.addFeatures(unique, withConstants(example), { margin, speaker: key.replace(/-\d+$/, '') });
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
