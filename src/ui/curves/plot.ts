// A uPlot chart that follows its box's size and the theme.
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { range } from '../../base/lists.ts';
import { useTheme } from '../shell/theme.ts';
import type { Points, Span } from './thin.ts';

export interface LineStyle {
  /** A CSS variable. */
  readonly colour: string;
  readonly dotted: boolean;
  readonly faint: boolean;
}

interface PlotStyle {
  readonly lines: readonly LineStyle[];
  readonly logarithmic: boolean;
  tick(value: number): string;
  /** Where the whole scale ends. Without it, just above the highest value. */
  readonly top?: number;
}

interface Picture {
  readonly lines: readonly Points[];
  readonly span: Span;
  /** Whether the scale hugs the values, and does not start at zero. */
  readonly tight: boolean;
  readonly marks: readonly { readonly position: number; readonly label: string }[];
}

interface PlotEvents {
  onPoint(position: number | undefined): void;
  onZoom(span?: Span): void;
}

export interface Plot {
  show(picture: Picture): void;
  destroy(): void;
}

const FACE = '"Inter Variable", system-ui, sans-serif';
const LEAST_DRAG_PIXELS = 6;
const LEAST_TICK_PIXELS = 22;

/** uPlot's own ticks begin at the scale's end, however odd a number that is. */
const LOG_AXIS: uPlot.Axis = {
  filter: (_, ticks) => ticks,
  splits: (plot, _, low, high) => logTicks(low, high, plot.bbox.height / uPlot.pxRatio / LEAST_TICK_PIXELS),
};

export function createPlot(box: HTMLElement, style: PlotStyle, events: PlotEvents): Plot {
  let picture: Picture = { lines: [], span: [0, 1], tight: false, marks: [] };
  const size = (): { width: number; height: number } => ({
    width: box.clientWidth,
    height: box.clientHeight,
  });
  const hooks = { ...hooksFor(events), draw: [(drawn: uPlot) => drawMarks(drawn, picture)] };
  const options = { ...size(), ...optionsFor(style, () => picture), hooks };
  const plot = new uPlot(options, [[], ...style.lines.map(() => [])], box);
  const observer = new ResizeObserver(() => plot.setSize(size()));
  const repaint = (): void => plot.redraw(false, true);
  const unwatchTheme = useTheme.subscribe(repaint);
  observer.observe(box);
  document.fonts.addEventListener('loadingdone', repaint);
  plot.over.addEventListener('dblclick', () => events.onZoom());
  return {
    show(wanted) {
      picture = wanted;
      const tables = wanted.lines.map(([positions, values]): uPlot.AlignedData => [
        positions,
        style.logarithmic ? values.map((value) => (value > 0 ? value : null)) : values,
      ]);
      plot.setData(tables.length > 0 ? uPlot.join(tables) : [[]]);
    },
    destroy() {
      observer.disconnect();
      unwatchTheme();
      document.fonts.removeEventListener('loadingdone', repaint);
      plot.destroy();
    },
  };
}

function colour(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(name);
}

function hooksFor({ onPoint, onZoom }: PlotEvents): uPlot.Hooks.Arrays {
  const point = ({ cursor: { idx }, data }: uPlot): void =>
    onPoint(typeof idx === 'number' ? data[0][idx] : undefined);
  const select = (plot: uPlot): void => {
    const { left, width } = plot.select;
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width >= LEAST_DRAG_PIXELS) onZoom([plot.posToVal(left, 'x'), plot.posToVal(left + width, 'x')]);
  };
  return { setCursor: [point], setSelect: [select] };
}

function optionsFor(style: PlotStyle, picture: () => Picture): Omit<uPlot.Options, 'width' | 'height'> {
  const axis: uPlot.Axis = {
    font: `11px ${FACE}`,
    stroke: () => colour('--muted'),
    grid: { stroke: () => colour('--grid'), width: 1 },
    ticks: { show: false },
  };
  const series = style.lines.map(({ colour: name, dotted, faint }): uPlot.Series => {
    const stroke = (): string => colour(name);
    const points = dotted ? { size: 5, space: 0, fill: stroke, show: hasFewPoints } : { show: false };
    return { stroke, width: faint ? 1 : 1.5, alpha: faint ? 0.55 : 1, spanGaps: true, points };
  });
  const y: uPlot.Scale = style.logarithmic
    ? { distr: 3, range: (_, low, high) => (low > 0 ? [low / 1.1, high * 1.1] : [1, 10]) }
    : { range: (_, low, high) => linearRange(low ?? 0, high ?? 0, picture().tight, style.top) };
  const values = (_: uPlot, ticks: (number | null)[]): string[] =>
    ticks.map((tick) => (tick === null ? '' : style.tick(tick)));
  const epochs = (_: uPlot, ticks: number[]): string[] =>
    ticks.map((tick) => String(Number(tick.toPrecision(8))));
  return {
    legend: { show: false },
    padding: [8, 12, 0, 0],
    cursor: { y: false, drag: { x: true, y: false, setScale: false }, points: { show: false } },
    scales: { x: { time: false, range: () => [...picture().span] }, y },
    axes: [
      { ...axis, size: 24, values: epochs },
      { ...axis, size: 48, space: 24, values, ...(style.logarithmic && LOG_AXIS) },
    ],
    series: [{}, ...series],
  };
}

/** Dots that would touch are left out. */
function hasFewPoints(plot: uPlot, series: number): boolean {
  return (
    (plot.data[series] as unknown[]).filter((value) => typeof value === 'number').length < plot.width / 8
  );
}

/** Up to about `most` numbers at even distances on a log scale, each rounded to as few digits as keep them apart. */
function logTicks(low: number, high: number, most: number): number[] {
  const count = Math.max(2, Math.floor(most));
  const ratio = (high / low) ** (1 / count);
  const digits = Math.min(6, Math.max(1, Math.ceil(1 - Math.log10(3 * (ratio - 1)))));
  const ticks = range(count).map((i) => Number((low * ratio ** (i + 0.5)).toPrecision(digits)));
  return [...new Set(ticks)].filter((tick) => tick >= low && tick <= high);
}

function linearRange(low: number, high: number, tight: boolean, top?: number): uPlot.Range.MinMax {
  return tight && high > low ? uPlot.rangeNum(low, high, 0.1, true) : [0, top ?? (1.05 * high || 4)];
}

function drawMarks(plot: uPlot, { marks, span: [from, to] }: Picture): void {
  const { ctx, bbox } = plot;
  const unit = uPlot.pxRatio;
  ctx.save();
  ctx.strokeStyle = ctx.fillStyle = colour('--muted');
  ctx.lineWidth = unit;
  ctx.setLineDash([3 * unit, 3 * unit]);
  ctx.font = `${10 * unit}px ${FACE}`;
  ctx.textBaseline = 'top';
  marks.forEach(({ position, label }, i) => {
    if (position < from || position > to) return;
    const x = plot.valToPos(position, 'x', true);
    const side = x > bbox.left + bbox.width / 2 ? -1 : 1;
    ctx.beginPath();
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + bbox.height);
    ctx.stroke();
    ctx.textAlign = side < 0 ? 'right' : 'left';
    // In three tiers, so that the labels of close marks stay apart.
    ctx.fillText(label, x + 4 * side * unit, bbox.top + (i % 3) * 12 * unit);
  });
  ctx.restore();
}
