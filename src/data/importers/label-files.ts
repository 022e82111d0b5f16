// Files of labels that name their utterances. Those that are named after theirs go through folder.ts.
import { formatOf } from '../files/format.ts';
import type { InputFile, Intake } from '../importer.ts';
import { importKaldiLabels } from '../kaldi/labels.ts';
import { importMlf } from './mlf.ts';
import { importCtm } from './timed-labels.ts';

/** Kaldi's tables have no magic number, so they take whatever is left. */
export async function importLabels(file: InputFile, intake: Intake): Promise<void> {
  const format = formatOf(file);
  if (format === 'mlf') return importMlf(file, intake);
  if (format === 'ctm') return importCtm(file, intake);
  // Where labels are read as text, so is a Kaldi table in text, whose own reader would refuse "3.5" or "[noise]".
  const isText =
    intake.frontEnd.text && ['archive', 'pairs', 'text'].includes(format) && !file.head.includes(0);
  if (format === 'transcripts' || format === 'manifest' || isText)
    return (await import('./transcripts.ts')).importTranscripts([file.name], async () => file, intake);
  return importKaldiLabels(file, intake);
}
