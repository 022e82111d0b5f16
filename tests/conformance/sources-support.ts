import { readFileSync } from 'node:fs';
import { NodeFiles } from '../../src/node/files.ts';
import { sampleOf } from '../../src/data/files/sample.ts';
import { readFeatureConfig } from '../../src/data/importers/feature-config.ts';
import { shared } from '../support/shared.ts';

export const disk = new NodeFiles();
export const textOf = (...path) => readFileSync(shared('data', ...path), 'utf8');
export const configOf = async (path) => readFeatureConfig(await sampleOf(await disk.open(path)));

/** Each utterance's classes, from lines of a logical name and a class for each frame. */
export function expectedLabels(...path) {
  const lines = textOf(...path)
    .trim()
    .split('\n')
    .map((line) => line.trim().split(' '));
  return Object.fromEntries(
    lines.map(([name, ...classes]) => [name.replace(/^.*\/|\.\w+$/g, ''), classes.map(Number)]),
  );
}
