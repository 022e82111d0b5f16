// Every format whose files name their utterances. The first importer that accepts a file reads it.
// Files that are named after their utterances (WAV, HTK, npy, tables, label tracks) go through importers/folder.ts.
import { formatOf } from '../files/format.ts';
import type { Importer } from '../importer.ts';
import { kaldiLabels } from '../kaldi/labels.ts';
import { importFeatures } from './feature-files.ts';
import { ctmLabels, mlfLabels } from './timed-labels.ts';

/** Where labels are read as text, so is a Kaldi table in text, whose own reader would refuse "3.5" or "[noise]". */
const transcriptLabels: Importer = {
  accepts(file, { frontEnd }) {
    const format = formatOf(file);
    const isText = ['archive', 'pairs', 'text'].includes(format) && !file.head.includes(0);
    return format === 'transcripts' || format === 'manifest' || (isText && frontEnd.text !== undefined);
  },
  read: async (file, intake) =>
    (await import('./transcripts.ts')).importTranscripts([file.name], async () => file, intake),
};

// Kaldi's tables have no magic number, so they stand last and accept whatever is left.
export const FEATURE_IMPORTERS: readonly Importer[] = [{ accepts: () => true, read: importFeatures }];
export const LABEL_IMPORTERS: readonly Importer[] = [mlfLabels, ctmLabels, transcriptLabels, kaldiLabels];
