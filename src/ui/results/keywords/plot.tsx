import { type PointerEvent, type ReactElement, useRef } from 'react';
import { range } from '../../../base/lists.ts';
import { formatCount } from '../../../base/units.ts';
import { type Surface, useCanvas } from '../../controls/canvas.ts';
import { anHour, type Point, type TradeOff } from './trade-off.ts';

const MARGIN = { left: 42, right: 18, top: 18, bottom: 32 };
const MISSED_TICKS = [0, 0.05, 0.2, 0.5, 1];

interface Props {
  readonly tradeOff: TradeOff;
  readonly threshold: number;
  /** Without it the threshold cannot be dragged. */
  onChange?(threshold: number): void;
}

/** Both axes widen towards zero, where the choice is made. */
class Axes {
  readonly decades: number;
  readonly #tradeOff: TradeOff;
  readonly #size: Pick<Surface, 'width' | 'height'>;

  constructor(tradeOff: TradeOff, size: Pick<Surface, 'width' | 'height'>) {
    [this.#tradeOff, this.#size] = [tradeOff, size];
    const most = anHour(tradeOff.curve[0].falseAlarms, tradeOff.seconds);
    this.decades = Math.max(2, Math.ceil(Math.log10(1 + most)));
  }

  x(rate: number): number {
    const share = Math.log1p(rate) / Math.log1p(10 ** this.decades);
    return MARGIN.left + Math.min(1, share) * (this.#size.width - MARGIN.left - MARGIN.right);
  }

  y(missed: number): number {
    return MARGIN.top + (1 - Math.sqrt(missed)) * (this.#size.height - MARGIN.top - MARGIN.bottom);
  }

  place({ falseAlarms, missed }: Point): [x: number, y: number] {
    const { seconds, words } = this.#tradeOff;
    return [this.x(anHour(falseAlarms, seconds)), this.y(missed / Math.max(1, words))];
  }
}

export function TradeOffPlot({ tradeOff, threshold, onChange }: Props): ReactElement {
  const canvas = useCanvas((surface) => paint(surface, tradeOff, threshold));
  const dragging = useRef(false);
  const drag = ({ clientX, clientY, currentTarget }: PointerEvent): void => {
    if (!dragging.current) return;
    const box = currentTarget.getBoundingClientRect();
    const axes = new Axes(tradeOff, box);
    const distances = tradeOff.curve.map((point) => {
      const [x, y] = axes.place(point);
      return Math.hypot(box.left + x - clientX, box.top + y - clientY);
    });
    // Many thresholds give one point. The middle one has the most room on both sides.
    const nearest = Math.min(...distances);
    const alike = tradeOff.curve.filter((_, i) => distances[i] === nearest);
    const chosen = alike[alike.length >> 1].threshold;
    if (chosen !== threshold) onChange?.(chosen);
  };
  return (
    <canvas
      ref={canvas}
      className={onChange && 'draggable'}
      role="img"
      aria-label="Missed words against false alarms an hour"
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        dragging.current = true;
        drag(event);
      }}
      onPointerMove={drag}
      onLostPointerCapture={() => (dragging.current = false)}
    />
  );
}

function paint(surface: Surface, tradeOff: TradeOff, threshold: number): void {
  const { pen, width, height, colour } = surface;
  const axes = new Axes(tradeOff, surface);
  const [left, right, top, bottom] = [axes.x(0), width - MARGIN.right, axes.y(1), axes.y(0)];
  const label = (text: string, align: CanvasTextAlign, x: number, y: number): void => {
    [pen.fillStyle, pen.textAlign] = [colour('--muted'), align];
    pen.fillText(text, x, y);
  };
  const line = (x: number, y: number, across: number, down: number): void => {
    pen.fillStyle = colour('--line');
    pen.fillRect(Math.round(x), Math.round(y), across, down);
  };
  for (const missed of MISSED_TICKS) {
    line(left, axes.y(missed), right - left, 1);
    label(`${100 * missed} %`, 'right', left - 8, axes.y(missed));
  }
  for (const rate of [0, ...range(axes.decades + 1).map((power) => 10 ** power)]) {
    line(axes.x(rate), top, 1, bottom - top);
    label(formatCount(rate), 'center', axes.x(rate), bottom + 12);
  }
  label('Words missed', 'left', left, top - 10);
  label('False alarms an hour', 'center', (left + right) / 2, height - 7);
  if (tradeOff.seconds === 0)
    label('No other sound to count them in', 'center', (left + right) / 2, axes.y(0.35));

  [pen.strokeStyle, pen.lineWidth, pen.lineJoin] = [colour('--accent'), 2, 'round'];
  pen.beginPath();
  for (const point of tradeOff.curve) pen.lineTo(...axes.place(point));
  pen.stroke();
  [pen.fillStyle, pen.strokeStyle] = [colour('--cv'), colour('--panel')];
  pen.beginPath();
  pen.arc(...axes.place(tradeOff.at(threshold)), 7, 0, 2 * Math.PI);
  pen.fill();
  pen.stroke();
}
