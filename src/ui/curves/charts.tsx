import { type CSSProperties, type ReactElement, useMemo } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { formatPercent } from '../../base/units.ts';
import { describeCriterion } from '../../train/criterion.ts';
import { type Unit, unitOf } from '../../train/needs.ts';
import type { RunRecord } from '../../worker/runs/record.ts';
import { lazyView } from '../controls/lazy-view.tsx';
import { useRun } from '../run/store.ts';
import { formatLoss } from '../run/describe.ts';
import { Chart, type Measure } from './chart.tsx';
import { ChartTools } from './chart-tools.tsx';
import { colourOf, drawnRuns, useChartView, wholeSpan } from './chart-view.ts';
import type { LineStyle } from './plot.ts';

const Samples = lazyView(() => import('./samples.tsx'));

const MEASURES: readonly Measure[] = [
  {
    title: 'Cross entropy',
    columns: ['trainCe', 'cvCe'],
    format: formatLoss,
    tick: (value) => (value < 1000 ? String(Number(value.toPrecision(4))) : value.toExponential(0)),
  },
  {
    title: 'Frame accuracy',
    columns: ['trainAccuracy', 'cvAccuracy'],
    format: formatPercent,
    tick: (share) => `${Number((100 * share).toFixed(1))} %`,
    top: 1,
  },
];

const BY_UNIT: Partial<Record<Unit, readonly Measure[]>> = {
  utterances: [MEASURES[0], { ...MEASURES[1], title: 'Utterance accuracy', headline: true }],
  tokens: [
    { ...MEASURES[0], title: 'CTC loss' },
    { ...MEASURES[1], title: 'Token error rate', shown: (accuracy) => 1 - accuracy, headline: true },
  ],
};

/** Empty if no run has a sequence criterion. */
function objectiveTitle(runs: readonly RunRecord[]): string {
  const criteria = runs.map(({ project }) => describeCriterion(project.criterion));
  const names = [...new Set(criteria.filter(({ objective }) => objective).map(({ name }) => name))];
  return names.length > 0 ? `${names.join(', ')} objective` : '';
}

export default function Charts(): ReactElement {
  const runs = useRun(useShallow(drawnRuns));
  // Empty unless runs are compared.
  const colours = useRun(
    useShallow((run) =>
      drawnRuns(run).flatMap(({ id }) => (run.compared.includes(id) ? colourOf(id, run.compared) : [])),
    ),
  );
  const alone = colours.length === 0 && runs.length > 0;
  const lines = useMemo(
    () => (alone ? linesOf('--accent', '--cv') : colours.flatMap((colour) => linesOf(colour, colour))),
    [alone, colours],
  );
  const title = objectiveTitle(runs);
  const byFrames = runs.some(({ project }) => !describeCriterion(project.criterion).objective);
  const byUtterances = runs.some(({ curves }) => curves.cvUtteranceAccuracy);
  // Runs that count by different things are drawn under the plain titles.
  const [unit, otherUnit] = new Set(runs.map(({ project }) => unitOf(project.graph)));
  const own = otherUnit ? undefined : BY_UNIT[unit];
  const measures = useMemo((): readonly Measure[] => {
    if (own) return own;
    const [loss, accuracy] = MEASURES;
    const format = (value: number): string => value.toFixed(4);
    const objective: Measure = {
      ...loss,
      title,
      columns: ['trainObjective', 'cvObjective'],
      format,
      floating: true,
    };
    const accuracies: Measure[] = byUtterances
      ? [
          {
            ...accuracy,
            title: 'Utterance accuracy',
            columns: [undefined, 'cvUtteranceAccuracy'],
            headline: true,
          },
          accuracy,
        ]
      : [{ ...accuracy, headline: true }];
    return [...(title ? [objective] : []), ...(byFrames || !title ? [loss] : []), ...accuracies];
  }, [title, byFrames, byUtterances, own]);
  const readId = useChartView((view) => view.readId);
  const current = useRun(({ record }) => record?.id);
  const read = runs.find(({ id }) => id === (readId ?? current)) ?? runs.at(-1);
  const tone = (colour?: string): CSSProperties =>
    colour ? ({ '--run': `var(${colour})` } as CSSProperties) : {};
  return (
    <div className="curves">
      <ChartTools whole={wholeSpan(runs)} />
      <div className="charts" style={tone(read && colours[runs.indexOf(read)])}>
        {measures.map((measure) => (
          <Chart key={measure.title} measure={measure} runs={runs} lines={lines} read={read} />
        ))}
        {alone && runs[0].project.frontEnd.text && <Samples />}
      </div>
      {colours.length > 0 && (
        <div className="legend" role="group" aria-label="Runs drawn">
          {runs.map(({ id, name }, i) => (
            <button
              key={id}
              type="button"
              title={`${name}: show its values and marks`}
              style={tone(colours[i])}
              aria-pressed={id === read!.id}
              onClick={() => useChartView.setState({ readId: id })}
            >
              <span className="one-line">{name}</span>
            </button>
          ))}
          <button type="button" className="link" onClick={() => useRun.setState({ compared: [] })}>
            Stop comparing
          </button>
        </div>
      )}
    </div>
  );
}

function linesOf(train: string, cv: string): LineStyle[] {
  return [
    { colour: train, dotted: false, faint: train === cv },
    { colour: cv, dotted: true, faint: false },
  ];
}
