import { ZoomIn, ZoomOut } from 'lucide-react';
import type { ReactElement } from 'react';
import { IconButton } from '../controls/icon-button.tsx';
import { useChartView, zoomTo } from './chart-view.ts';
import { LiveFields } from './live-fields.tsx';
import type { Span } from './thin.ts';

const MOST_SMOOTHING = 4;

export function ChartTools({ whole }: { whole: Span }): ReactElement {
  const { smoothing, logarithmic } = useChartView();
  return (
    <div className="tool-row chart-tools">
      <label>
        Smooth
        <input
          type="range"
          max={MOST_SMOOTHING}
          step={0.1}
          value={smoothing}
          aria-valuetext={`over ${Math.round(10 ** smoothing)} points`}
          onChange={({ target }) => useChartView.setState({ smoothing: target.valueAsNumber })}
        />
      </label>
      <label title="For the cross entropy">
        <input
          type="checkbox"
          checked={logarithmic}
          onChange={() => useChartView.setState({ logarithmic: !logarithmic })}
        />
        Log scale
      </label>
      <Zoom end={whole[1]} />
      <LiveFields />
    </div>
  );
}

/** All that a drag across a chart does, for the keyboard. */
function Zoom({ end }: { end: number }): ReactElement {
  const zoom = useChartView((view) => view.zoom);
  const [from, to] = zoom ?? [0, end];
  const width = to - from;
  const zoomOut = (): void => {
    const start = Math.max(0, to - 2 * width);
    zoomTo(2 * width < end ? [start, start + 2 * width] : undefined);
  };
  return (
    <span className="zoom" title="Or drag across a chart. A double click shows all again.">
      <IconButton icon={ZoomIn} label="Zoom in on the curves" onClick={() => zoomTo([to - width / 2, to])} />
      <IconButton icon={ZoomOut} label="Zoom out of the curves" onClick={zoomOut} />
      {zoom && (
        <input
          type="range"
          aria-label="First epoch shown"
          max={Math.max(from, end - width)}
          step="any"
          value={from}
          onChange={({ target: { valueAsNumber: start } }) => zoomTo([start, start + width])}
        />
      )}
    </span>
  );
}
