import type { Net } from '../src/analysis/benchmark.ts';
import { EXECUTABLE } from './bundles.ts';
import type { Corpus } from './corpus.ts';
import { hiddenOf } from './nets.ts';

/** Node's arguments for one epoch on wasm. All else is left at its default, the 81,920-frame buffer too. */
export function trainArguments(net: Net, { features, labels }: Corpus, out: string): string[] {
  const paths = ['--feats', features, '--labels', labels, '--out', out];
  const settings = ['--hidden', hiddenOf(net).join(), '--epochs', '1', '--backend', 'wasm'];
  return [EXECUTABLE, 'train', ...paths, ...settings];
}
