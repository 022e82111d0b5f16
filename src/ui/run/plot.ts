// A uPlot chart of a train and a cv curve that follows its box's size and the theme.
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';

export interface PlotStyle {
  tick(value: number): string;
  /** Where the scale ends. Without it, just above the highest value. */
  readonly top?: number;
}

export interface Plot {
  show(data: uPlot.AlignedData): void;
  destroy(): void;
}

const FONT = '11px "Inter Variable", system-ui, sans-serif';
/** Small, because one epoch of a large corpus takes hours. */
const LEAST_EPOCHS = 0.01;
const DARK = matchMedia('(prefers-color-scheme: dark)');

export function createPlot(
  box: HTMLElement,
  style: PlotStyle,
  onPoint: (row: number | undefined) => void,
): Plot {
  const size = (): { width: number; height: number } => ({
    width: box.clientWidth,
    height: box.clientHeight,
  });
  const hooks = { setCursor: [({ cursor }: uPlot) => onPoint(cursor.idx ?? undefined)] };
  const plot = new uPlot({ ...size(), ...optionsFor(style), hooks }, [[], [], []], box);
  const observer = new ResizeObserver(() => plot.setSize(size()));
  const repaint = (): void => plot.redraw(false, true);
  observer.observe(box);
  DARK.addEventListener('change', repaint);
  document.fonts.addEventListener('loadingdone', repaint);
  return {
    show: (data) => plot.setData(data),
    destroy() {
      observer.disconnect();
      DARK.removeEventListener('change', repaint);
      document.fonts.removeEventListener('loadingdone', repaint);
      plot.destroy();
    },
  };
}

function optionsFor({ tick, top }: PlotStyle): Omit<uPlot.Options, 'width' | 'height'> {
  const colour = (name: string) => (): string => getComputedStyle(document.body).getPropertyValue(name);
  const axis: uPlot.Axis = {
    font: FONT,
    stroke: colour('--muted'),
    grid: { stroke: colour('--grid'), width: 1 },
    ticks: { show: false },
  };
  const line = (name: string): uPlot.Series => ({ stroke: colour(name), width: 1.5, spanGaps: true });
  return {
    legend: { show: false },
    padding: [8, 12, 0, 0],
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: {
      x: { time: false, range: (_, __, last) => [0, Math.max(LEAST_EPOCHS, last ?? 0)] },
      y: { range: (_, __, highest) => [0, top ?? (1.05 * highest || 4)] },
    },
    axes: [
      { ...axis, size: 24 },
      { ...axis, size: 44, space: 24, values: (_, ticks) => ticks.map(tick) },
    ],
    series: [
      {},
      { ...line('--accent'), points: { show: false } },
      { ...line('--cv'), points: { show: true, size: 5, fill: colour('--cv') } },
    ],
  };
}
