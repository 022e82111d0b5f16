import { ZoomIn, ZoomOut } from 'lucide-react';
import {
  type KeyboardEvent,
  type PointerEvent,
  type ReactElement,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
} from 'react';
import { formatCount } from '../../base/units.ts';
import type { Cell, Summary } from '../../inference/results.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { paintGrid, type Surface, useCanvas } from '../controls/canvas.ts';
import { around, binned, countOf, holds, type View, within } from './matrix-view.ts';
import { chooseCell, useResults } from './store.ts';

/** Room for the names, left of the rows and above the columns. */
const MARGIN = 30;
const NAME_PIXELS = 10;
/** A click on smaller cells cannot be meant for one of them, and zooms in. */
const LEAST_TARGET_PIXELS = 3;
const ARROWS: Record<string, readonly [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

export function ConfusionMatrix({ summary }: { summary: Summary }): ReactElement {
  const size = summary.classes.length;
  const [view, setView] = useState<View>({ label: 0, guess: 0, span: size });
  const [pointed, setPointed] = useState<Cell>();
  const drag = useRef<{ x: number; y: number; view: View; moved: boolean }>(undefined);
  const chosen = useResults((state) => state.chosen?.cell);
  const cell = chosen && cellOf(chosen);
  const canvas = useCanvas((surface) => paint(surface, summary, view, [cell, pointed]));

  const cellPixels = (): number =>
    sideOf(canvas.current!.clientWidth, canvas.current!.clientHeight) / view.span;
  const centre = { label: view.label + view.span / 2, guess: view.guess + view.span / 2 };
  const zoom = (factor: number, on = pointed ?? cell ?? centre): void =>
    setView(around(size, on, view.span / factor));
  const moveTo = (target: Cell): void => {
    setPointed(target);
    if (!holds(view, target)) setView(around(size, target, view.span));
  };
  // A cell that is chosen from a list is brought into view, at a size that can be seen.
  const reveal = useEffectEvent((target: Cell) => {
    const seen = cellPixels() >= LEAST_TARGET_PIXELS;
    if (seen && holds(view, target)) return;
    setView(around(size, target, seen ? view.span : (view.span * cellPixels()) / NAME_PIXELS));
  });
  useEffect(
    () =>
      useResults.subscribe((now, before) => {
        if (now.chosen && now.chosen !== before.chosen) reveal(cellOf(now.chosen.cell));
      }),
    [],
  );

  const cellAt = ({ nativeEvent: { offsetX, offsetY } }: PointerEvent): Cell | undefined => {
    const [row, column] = [offsetY, offsetX].map((offset) => Math.floor((offset - MARGIN) / cellPixels()));
    const found = { label: view.label + row, guess: view.guess + column };
    return holds(view, found) ? found : undefined;
  };
  const onPointerMove = (event: PointerEvent): void => {
    const from = event.buttons ? drag.current : undefined;
    if (!from) return setPointed(cellAt(event));
    const [down, across] = [event.clientY - from.y, event.clientX - from.x];
    from.moved ||= Math.hypot(down, across) > 4;
    const [label, guess] = [from.view.label - down / cellPixels(), from.view.guess - across / cellPixels()];
    if (from.moved) setView(within(size, { label, guess, span: view.span }));
  };
  const onPointerUp = (event: PointerEvent): void => {
    const target = drag.current?.moved === false && cellAt(event);
    drag.current = undefined;
    if (target) void (cellPixels() < LEAST_TARGET_PIXELS ? zoom(5, target) : chooseCell(target));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const at = pointed ?? cell ?? view;
    const held = (index: number): number => Math.max(0, Math.min(size - 1, index));
    const step = ARROWS[event.key];
    if (step) moveTo({ label: held(at.label + step[0]), guess: held(at.guess + step[1]) });
    else if (event.key === 'Enter') void chooseCell({ label: at.label, guess: at.guess });
    else if ('+=-'.includes(event.key) && !event.ctrlKey && !event.metaKey) zoom(event.key === '-' ? 0.5 : 2);
    else return;
    event.preventDefault();
  };
  return (
    <figure className="matrix">
      <canvas
        ref={canvas}
        role="application"
        aria-label="Confusion matrix. Arrows move, Enter opens a cell, plus and minus zoom."
        tabIndex={0}
        onPointerDown={({ clientX: x, clientY: y }) => (drag.current = { x, y, view, moved: false })}
        onPointerMove={onPointerMove}
        onPointerUp={onPointerUp}
        onPointerLeave={() => setPointed(undefined)}
        onKeyDown={onKeyDown}
      />
      <figcaption>
        <span className="muted one-line" aria-live="polite">
          {wordsFor(summary, pointed ?? cell)}
        </span>
        <IconButton icon={ZoomIn} label="Zoom the matrix in" onClick={() => zoom(2)} />
        <IconButton icon={ZoomOut} label="Zoom the matrix out" onClick={() => zoom(0.5)} />
      </figcaption>
    </figure>
  );
}

/** A whole row is shown by its cell on the diagonal. */
function cellOf({ label = 0, guess = label }: Partial<Cell>): Cell {
  return { label, guess };
}

function wordsFor({ classes, confusion }: Summary, cell?: Cell): string {
  if (!cell) return 'Rows are labels, columns guesses';
  const [label, guess] = [classes[cell.label], classes[cell.guess]];
  return `${label.name} → ${guess.name}: ${formatCount(countOf(confusion, cell))} of ${formatCount(label.count)}`;
}

function sideOf(width: number, height: number): number {
  return Math.max(1, Math.min(width, height) - MARGIN - 1);
}

function paint(surface: Surface, summary: Summary, view: View, marked: readonly (Cell | undefined)[]): void {
  const { pen, colour } = surface;
  const side = sideOf(surface.width, surface.height);
  const step = side / view.span;
  const bins = Math.ceil(Math.min(view.span, side / 2));
  const { right, wrong } = binned(summary, view, bins);
  const box = [MARGIN, MARGIN, side, side] as const;
  pen.fillStyle = colour('--canvas');
  pen.fillRect(...box);
  paintGrid(surface, colour('--cv'), wrong, bins, box);
  paintGrid(surface, colour('--accent'), right, bins, box);

  const nameOf = (id: number): string => summary.classes[id].name.slice(0, 7);
  pen.fillStyle = colour('--muted');
  for (let i = 0; i < view.span; i += Math.ceil(NAME_PIXELS / step)) {
    const middle = MARGIN + (i + 0.5) * step;
    pen.textAlign = 'right';
    pen.fillText(nameOf(view.label + i), MARGIN - 3, middle, MARGIN - 3);
    pen.save();
    pen.rotate(-Math.PI / 2);
    pen.textAlign = 'left';
    pen.fillText(nameOf(view.guess + i), 3 - MARGIN, middle, MARGIN - 3);
    pen.restore();
  }
  pen.strokeStyle = colour('--text');
  for (const cell of marked) {
    if (!cell || !holds(view, cell)) continue;
    const [x, y] = [cell.guess - view.guess, cell.label - view.label].map((offset) => MARGIN + offset * step);
    pen.strokeRect(x - 0.5, y - 0.5, step + 1, step + 1);
  }
}
