import { type ReactElement, useEffect, useRef, useState } from 'react';
import type { Curves } from '../../worker/run-record.ts';
import { createPlot, type Plot, type PlotStyle } from './plot.ts';
import { useRun } from './store.ts';

export interface Measure extends PlotStyle {
  readonly title: string;
  readonly columns: readonly [train: keyof Curves, cv: keyof Curves];
  format(value: number): string;
}

const SETS = ['train', 'cv'];

export function Chart({ measure }: { measure: Measure }): ReactElement {
  const record = useRun((run) => run.record);
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<Plot>(undefined);
  const [pointed, setPointed] = useState<number>();

  useEffect(() => {
    plot.current = createPlot(box.current!, measure, setPointed);
    return plot.current.destroy;
  }, [measure]);
  useEffect(() => {
    const column = (key: keyof Curves): number[] => (record?.curves[key] ?? []) as number[];
    plot.current!.show([column('position'), ...measure.columns.map(column)]);
  }, [measure, record]);

  const reading = (key: keyof Curves): string => {
    const column = record?.curves[key] ?? [];
    const value = column.findLast((cell, row) => cell !== null && row <= (pointed ?? row));
    return typeof value === 'number' ? measure.format(value) : '–';
  };
  return (
    <figure className="chart">
      <figcaption>
        <span className="chart-title one-line">{measure.title}</span>
        {SETS.map((set, i) => (
          <span key={set} className={`reading ${set}`}>
            {set} <b data-testid={measure.columns[i]}>{reading(measure.columns[i])}</b>
          </span>
        ))}
      </figcaption>
      <div ref={box} className="plot" role="img" aria-label={`${measure.title} by epoch`} />
    </figure>
  );
}
