import { type ReactElement, useEffect, useRef, useState } from 'react';
import { formatPercent } from '../../base/units.ts';
import { type Curves, keptEpoch } from '../../worker/run-record.ts';
import { createPlot, type Plot, type PlotStyle } from './plot.ts';
import { useRun } from './store.ts';

type Column = Exclude<keyof Curves, 'position'>;

interface Measure extends PlotStyle {
  readonly title: string;
  readonly columns: readonly [train: Column, cv: Column];
  format(value: number): string;
}

const SETS = ['train', 'cv'];

const MEASURES: readonly Measure[] = [
  {
    title: 'Cross entropy',
    columns: ['trainCe', 'cvCe'],
    format: (value) => (value < 1000 ? value.toFixed(3) : value.toExponential(1)),
    tick: (value) => (value < 1000 ? String(value) : value.toExponential(0)),
  },
  {
    title: 'Accuracy',
    columns: ['trainAccuracy', 'cvAccuracy'],
    format: formatPercent,
    tick: (share) => `${Math.round(100 * share)} %`,
    top: 1,
  },
];

export default function Charts(): ReactElement {
  return (
    <div className="charts">
      {MEASURES.map((measure) => (
        <Chart key={measure.title} measure={measure} />
      ))}
    </div>
  );
}

function Chart({ measure }: { measure: Measure }): ReactElement {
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

  // At the pointer; else of the epoch that an export would give; else the latest.
  const reading = (key: Column): string => {
    const kept = record && pointed === undefined && keptEpoch(record);
    const value = kept
      ? record.epochs[kept - 1][key]
      : record?.curves[key].findLast((cell, row) => cell !== null && row <= (pointed ?? row));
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
