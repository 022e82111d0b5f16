import type { ReactElement } from 'react';
import type { Box } from '../model/view.ts';
import { useAnalysis } from '../store.ts';
import { COSTS, type FigureName, isSignal, SIGNALS, signalsOf, useCosts } from './figures.ts';
import { useFigures, useInspection, useWanted } from './watch.ts';

/** Picks the figure that every node shows. */
export function FigureChoice(): ReactElement {
  const figure = useWanted((wanted) => wanted.figure);
  const problem = useInspection((inspection) => inspection.problem);
  const options = (figures: typeof COSTS | typeof SIGNALS): ReactElement[] =>
    Object.entries(figures).map(([name, { title, help }]) => (
      <option key={name} value={name} title={help}>
        {title}
      </option>
    ));
  return (
    <div className="figure-choice">
      {isSignal(figure) && problem && (
        <span className="muted one-line" title={problem}>
          {problem}
        </span>
      )}
      <select
        aria-label="Figure on the layers"
        value={figure ?? ''}
        onChange={({ target }) => useWanted.setState({ figure: (target.value as FigureName) || undefined })}
      >
        <option value="">No figures</option>
        <optgroup label="Counted">{options(COSTS)}</optgroup>
        <optgroup label="Measured">{options(SIGNALS)}</optgroup>
      </select>
    </div>
  );
}

export function NodeFigure({ box }: { box: Box }): ReactElement | undefined {
  const figure = useWanted((wanted) => wanted.figure);
  if (!figure) return undefined;
  return isSignal(figure) ? <Signal box={box} name={figure} /> : <Cost box={box} name={figure} />;
}

function Cost({ box, name }: { box: Box; name: keyof typeof COSTS }): ReactElement | undefined {
  const costs = useCosts(box.layers);
  return badge(costs && COSTS[name].text(costs));
}

function Signal({ box, name }: { box: Box; name: keyof typeof SIGNALS }): ReactElement | undefined {
  const figures = useFigures();
  const analysis = useAnalysis();
  return badge(figures && SIGNALS[name].text(signalsOf(box, figures, analysis)));
}

function badge(text: string | false | undefined): ReactElement | undefined {
  return text ? <span className="layer-figure">{text}</span> : undefined;
}
