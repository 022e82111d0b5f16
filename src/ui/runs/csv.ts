import { type Cell, csvOf } from '../../base/spreadsheet.ts';
import type { RunRecord } from '../../worker/runs/record.ts';
import { differences } from './settings.ts';

const METRICS = [
  'epoch',
  'frames',
  'trainCe',
  'trainAccuracy',
  'cvCe',
  'cvAccuracy',
  'learningRate',
  'framesPerSecond',
  'accepted',
] as const;
const CURVES = ['position', 'trainCe', 'trainAccuracy', 'cvCe', 'cvAccuracy'] as const;
const OPTIONAL = ['cvUtteranceAccuracy', 'trainObjective', 'cvObjective'] as const;

/** The columns that only some kinds of run have. */
function optionalOf(runs: readonly RunRecord[]): readonly (typeof OPTIONAL)[number][] {
  return OPTIONAL.filter((column) => runs.some(({ curves }) => curves[column]));
}

/** A row for each epoch, with the settings in which the runs differ. */
export function epochsCsv(runs: readonly RunRecord[]): string {
  const metrics = [...METRICS, ...optionalOf(runs)];
  const differing = differences(runs);
  const rows = runs.flatMap(({ name, epochs }, run) => {
    const settings = differing.map(({ values }) => asCell(values[run]));
    return epochs.map((epoch) => [name, ...metrics.map((key) => epoch[key] ?? null), ...settings]);
  });
  return csvOf(['run', ...metrics, ...differing.map(({ key }) => key)], rows);
}

/** A row for each point of the curves, unsmoothed. */
export function curvesCsv(runs: readonly RunRecord[]): string {
  const columns = [...CURVES, ...optionalOf(runs)];
  const rows = runs.flatMap(({ name, curves }) =>
    curves.position.map((_, row) => [name, ...columns.map((key) => curves[key]?.[row] ?? null)]),
  );
  return csvOf(['run', ...columns], rows);
}

/** A negative setting is a number, and must not be guarded like text. */
function asCell(text: string): Cell {
  return String(Number(text)) === text ? Number(text) : text;
}
