import { type ReactElement, useEffect, useMemo, useRef, useState } from 'react';
import { type Curves, keptEpoch, type RunRecord } from '../../worker/runs/record.ts';
import { CvCaveat } from '../check/cv-caveat.tsx';
import { describeMark } from '../run/describe.ts';
import { useChartView, wholeSpan, zoomTo } from './chart-view.ts';
import { createPlot, type LineStyle, type Plot } from './plot.ts';
import { type Points, type Span, thin } from './thin.ts';

type Column = Exclude<keyof Curves, 'position'>;

export interface Measure {
  readonly title: string;
  readonly columns: readonly [train: Column | undefined, cv: Column];
  /** What is drawn for a value of those columns, if not the value itself. */
  shown?(value: number): number;
  format(value: number): string;
  tick(value: number): string;
  /** Where its scale ends, if anywhere. Such a measure is never drawn on a log scale. */
  readonly top?: number;
  /** Set if 0 means nothing to it. Its scale is linear, and follows its values. */
  readonly floating?: boolean;
  /** Set on the figure that people quote, which carries any doubt about the cv set. */
  readonly headline?: boolean;
}

interface Props {
  readonly measure: Measure;
  readonly runs: readonly RunRecord[];
  /** A train and a cv line for each run. */
  readonly lines: readonly LineStyle[];
  /** The run whose values and marks are shown. */
  readonly read?: RunRecord;
}

const SETS = ['train', 'cv'];

export function Chart({ measure, runs, lines, read }: Props): ReactElement {
  const { smoothing, zoom } = useChartView();
  const logarithmic = useChartView(
    (view) => view.logarithmic && measure.top === undefined && !measure.floating,
  );
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<Plot>(undefined);
  const [pointed, setPointed] = useState<number>();

  const pointsOf = useMemo(() => thinner(measure, smoothing, zoom), [measure, smoothing, zoom]);
  const picture = useMemo(
    () => ({
      lines: runs.flatMap(pointsOf),
      span: zoom ?? wholeSpan(runs),
      tight: zoom !== undefined || runs.length > 1 || measure.floating === true,
      marks: read?.marks.map((mark) => ({ position: mark.position, label: describeMark(mark) })) ?? [],
    }),
    [runs, pointsOf, zoom, read, measure],
  );
  const style = useMemo(() => ({ ...measure, lines, logarithmic }), [measure, lines, logarithmic]);
  useEffect(() => {
    plot.current = createPlot(box.current!, style, { onPoint: setPointed, onZoom: zoomTo });
    return plot.current.destroy;
  }, [style]);
  useEffect(() => plot.current!.show(picture), [style, picture]);

  // At the pointer; else of the epoch that an export would give; else the last in view.
  const reading = (column: Column, set: number): number | null | undefined => {
    if (!read) return undefined;
    const kept = pointed === undefined && keptEpoch(read);
    // A run that finished on all the data has its cv figures from before that.
    const value =
      kept && read.epochs.slice(0, kept).findLast((epoch) => set === 0 || !epoch.onAllData)?.[column];
    if (kept) return typeof value === 'number' ? (measure.shown?.(value) ?? value) : undefined;
    const [positions, values] = pointsOf(read)[set];
    return values[positions.findLastIndex((position) => position <= (pointed ?? picture.span[1]))];
  };
  return (
    <figure className="chart">
      <figcaption>
        <span className="chart-title one-line">{measure.title}</span>
        {SETS.map((name, set) => {
          const column = measure.columns[set];
          if (!column) return undefined;
          const value = reading(column, set);
          return (
            <span key={name} className={`reading ${name}`}>
              {name} <b data-testid={column}>{typeof value === 'number' ? measure.format(value) : '–'}</b>
            </span>
          );
        })}
        {measure.headline && read?.epochs.at(-1)?.onAllData && (
          <span
            className="muted one-line"
            title="The last epochs trained on the cv set too, so that no voice is lost. The cv figure is from before them."
          >
            before finishing
          </span>
        )}
        {measure.headline && <CvCaveat speakers={read?.epochs[0]?.cvSpeakers} />}
      </figcaption>
      <div
        ref={box}
        className="plot"
        role="img"
        aria-label={`${measure.title} by epoch`}
        aria-description={picture.marks
          .map(({ position, label }) => `${label} at ${position.toFixed(2)}`)
          .join('; ')}
      />
    </figure>
  );
}

/** Gives a run's train and cv points. A record changes only while it trains, so the others' are made once. */
function thinner({ columns, shown }: Measure, smoothing: number, zoom?: Span): (run: RunRecord) => Points[] {
  const known = new WeakMap<RunRecord, Points[]>();
  return (run) => {
    if (!known.has(run)) {
      const [{ curves }, span] = [run, zoom ?? wholeSpan([run])];
      const keeps = [1 - 10 ** -smoothing, 0];
      const pointsOf = (column: Column | undefined, set: number): Points => {
        if (!column || !curves[column]) return [[], []];
        const [positions, values] = thin(curves.position, curves[column], span, keeps[set]);
        return [positions, shown ? values.map(shown) : values];
      };
      known.set(run, columns.map(pointsOf));
    }
    return known.get(run)!;
  };
}
