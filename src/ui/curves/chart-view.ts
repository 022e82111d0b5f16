import { create } from 'zustand';
import type { RunRecord } from '../../worker/runs/record.ts';
import { allRuns, useRun } from '../run/store.ts';
import type { Span } from './thin.ts';

const COLOURS = 8;
/** Small, because one epoch of a large corpus takes hours. */
const LEAST_EPOCHS = 0.01;

interface ChartView {
  /** The running mean reaches back about ten to this power of points. */
  readonly smoothing: number;
  readonly logarithmic: boolean;
  /** Absent while all is shown. */
  readonly zoom?: Span;
  /** Of several runs, the one whose values are read out. */
  readonly readId?: string;
}

export const useChartView = create<ChartView>(() => ({ smoothing: 0, logarithmic: false }));

// A span of one run means nothing for the next.
useRun.subscribe(({ record }, before) => {
  if (record?.id !== before.record?.id) useChartView.setState({ zoom: undefined, readId: undefined });
});

/** Those that are compared, or else the current one. */
export function drawnRuns(run: ReturnType<typeof useRun.getState>): readonly RunRecord[] {
  const compared = allRuns(run).filter(({ id }) => run.compared.includes(id));
  return compared.length > 0 || !run.record ? compared : [run.record];
}

/** The CSS variable for a run among those that are compared. */
export function colourOf(id: string, compared: readonly string[]): string {
  return `--run-${compared.indexOf(id) % COLOURS}`;
}

export function wholeSpan(runs: readonly RunRecord[]): Span {
  return [0, Math.max(LEAST_EPOCHS, ...runs.map(({ curves }) => curves.position.at(-1) ?? 0))];
}

export function zoomTo(zoom?: Span): void {
  useChartView.setState({ zoom });
}
