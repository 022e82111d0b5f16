import { type KeyboardEvent, useEffect } from 'react';
import { chordOf, type Command, COMMANDS, run } from '../commands.ts';
import type { BoxPlace } from '../layout/arrange.ts';
import { type Drawing, pointsOf } from '../layout/drawing.ts';
import { setPoints } from '../places.ts';
import { select, useEditor } from '../store.ts';
import { VIEW_ACTIONS, type Viewport } from './viewport.ts';

/** Left and right go through every box in reading order. With no place to start from, each gives the first. */
const MOVES = new Map<string, (places: readonly BoxPlace[], from: number) => BoxPlace | undefined>([
  ['ArrowRight', (places, from) => places[from + 1]],
  ['ArrowLeft', (places, from) => places[from - 1]],
  ['ArrowDown', (places, from) => nearest(places, places[from], 1)],
  ['ArrowUp', (places, from) => nearest(places, places[from], -1)],
  ['Home', (places) => places[0]],
  ['End', (places) => places.at(-1)],
]);

const NUDGE = 20;
const NUDGES = new Map([
  ['Alt+ArrowRight', [NUDGE, 0]],
  ['Alt+ArrowLeft', [-NUDGE, 0]],
  ['Alt+ArrowDown', [0, NUDGE]],
  ['Alt+ArrowUp', [0, -NUDGE]],
]);

/** Letters act only while the graph has the focus. */
export function useKeys(drawing: Drawing, viewport: Viewport): (event: KeyboardEvent) => void {
  return (event) => {
    if (event.target !== event.currentTarget) return;
    const chord = chordOf(event);
    const command = withKey<Command>(Object.values(COMMANDS), chord);
    const view = withKey(VIEW_ACTIONS, chord);
    if (command) run(command);
    else if (view) viewport[view.action]();
    else if (MOVES.has(chord.replace('Shift+', ''))) move(drawing.places, event);
    else if (NUDGES.has(chord)) nudge(drawing, NUDGES.get(chord)!, viewport);
    else return;
    event.preventDefault();
  };
}

/** Undo and redo work all over the page, but for text that is being typed, which has its own. */
export function useUndoKeys(): void {
  useEffect(() => {
    const listen = (event: globalThis.KeyboardEvent): void => {
      const command = withKey<Command>([COMMANDS.undo, COMMANDS.redo], chordOf(event));
      const typing = (event.target as Element).closest(
        'input[type=text]:not(.panel [data-settled]), textarea, dialog',
      );
      if (!command || typing || event.defaultPrevented) return;
      event.preventDefault();
      run(command);
    };
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  }, []);
}

function withKey<Item extends Pick<Command, 'keys'>>(
  items: readonly Item[],
  chord: string,
): Item | undefined {
  return items.find(({ keys }) => keys.includes(chord));
}

function move(places: readonly BoxPlace[], { key, shiftKey }: KeyboardEvent): void {
  const { ids } = useEditor.getState();
  const from = places.findIndex(({ box }) => box.id === ids.at(-1));
  const id = (from < 0 && key !== 'End' ? places[0] : MOVES.get(key)!(places, from))?.box.id;
  if (id === undefined) return;
  if (!shiftKey) select([id]);
  // A step back takes back the last one forward.
  else select(id === ids.at(-2) ? ids.slice(0, -1) : [...ids.filter((other) => other !== id), id]);
}

function nudge(drawing: Drawing, [dx, dy]: readonly number[], viewport: Viewport): void {
  const { ids } = useEditor.getState();
  const chosen = drawing.places.filter(({ box }) => ids.includes(box.id));
  if (chosen.length === 0) return;
  viewport.hold();
  const moved = chosen.map(({ box, x, y }) => [box.id, { x: x + dx, y: y + dy }] as const);
  setPoints(new Map([...pointsOf(drawing), ...moved]));
}

function nearest(places: readonly BoxPlace[], from: BoxPlace, direction: 1 | -1): BoxPlace | undefined {
  const distance = ({ x, y }: BoxPlace): number => Math.hypot(x - from.x, y - from.y);
  return places.filter(({ y }) => (y - from.y) * direction > 0).sort((a, b) => distance(a) - distance(b))[0];
}
