// Every format whose files name their utterances. The first importer that accepts a file reads it.
// Files that are named after their utterances (WAV, HTK, npy, tables, label tracks) go through importers/folder.ts.
import type { Importer } from '../importer.ts';
import { kaldiLabels } from '../kaldi/labels.ts';
import { importFeatures } from './feature-files.ts';
import { ctmLabels, mlfLabels } from './timed-labels.ts';

// Kaldi's tables have no magic number, so they stand last and accept whatever is left.
export const FEATURE_IMPORTERS: readonly Importer[] = [{ accepts: () => true, read: importFeatures }];
export const LABEL_IMPORTERS: readonly Importer[] = [mlfLabels, ctmLabels, kaldiLabels];
