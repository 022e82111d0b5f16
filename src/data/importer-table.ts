// Every format that data can come in. The first importer that accepts a file reads it.
import type { Importer } from './importer.ts';
import { kaldiFeatures } from './kaldi/features.ts';
import { kaldiLabels } from './kaldi/labels.ts';

// Kaldi's tables have no magic number, so they stand last and accept whatever is left.
export const FEATURE_IMPORTERS: readonly Importer[] = [kaldiFeatures];
export const LABEL_IMPORTERS: readonly Importer[] = [kaldiLabels];
