import { useReactFlow } from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import { type RefObject, useEffect, useEffectEvent, useRef, useState } from 'react';
import { LEGIBLE, type Size, zoomToFit } from '../layout/arrange.ts';
import type { Drawing } from '../layout/drawing.ts';
import { useEditor } from '../store.ts';

export const VIEW_ACTIONS = [
  { action: 'zoomOut', icon: Minus, title: 'Zoom out', keys: ['-'] },
  { action: 'zoomIn', icon: Plus, title: 'Zoom in', keys: ['+', '='] },
  { action: 'fit', icon: Maximize, title: 'Fit the graph', keys: ['0'] },
] as const;

export interface Viewport extends Record<(typeof VIEW_ACTIONS)[number]['action'], () => void> {
  /** Whether the graph is too long to be read at one glance. */
  readonly scrolls: boolean;
  /** From now on, edits leave the view where it is. */
  hold(): void;
}

export function useRoom(box: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize(contentRect));
    observer.observe(box.current!);
    return () => observer.disconnect();
  }, [box]);
  return size;
}

/** Fits the graph to its room until the user moves it, and keeps the latest selection in view. */
export function useViewport(drawing: Drawing, room: Size, scope: string | undefined): Viewport {
  const flow = useReactFlow();
  const held = useRef(false);
  const latest = useEditor(({ ids }) => ids.at(-1));
  const { width, height, byHand } = drawing;
  const scrolls = zoomToFit(drawing, room) < LEGIBLE;

  const hold = (): void => void (held.current = true);
  const fit = (): void => {
    const zoom = zoomToFit({ width, height: scrolls ? 0 : height }, room);
    const x = (room.width - width * zoom) / 2 - drawing.x * zoom;
    const y = Math.max(0, (room.height - height * zoom) / 2) - drawing.y * zoom;
    held.current = false;
    void flow.setViewport({ x, y, zoom });
  };
  const follow = useEffectEvent(() => {
    const place = drawing.places.find(({ box }) => box.id === latest);
    if (!place) return;
    const { x, y, zoom } = flow.getViewport();
    const dx = shiftInto(room.width, x + place.x * zoom, place.width * zoom);
    const dy = shiftInto(room.height, y + place.y * zoom, place.height * zoom);
    if (dx === 0 && dy === 0) return;
    hold();
    void flow.setViewport({ x: x + dx, y: y + dy, zoom });
  });
  const refit = useEffectEvent((always: boolean) => (always || !held.current) && fit());

  useEffect(() => void refit(true), [room.width, scope]);
  // A message that comes or goes changes the room's height, and should not cost the user their view.
  useEffect(() => void refit(false), [width, height, room.height]);
  useEffect(() => void (byHand || refit(true)), [byHand]);
  useEffect(() => follow(), [latest, drawing]);

  const zoomBy = (zoom: () => unknown) => (): void => {
    hold();
    zoom();
  };
  return { scrolls, hold, fit, zoomIn: zoomBy(flow.zoomIn), zoomOut: zoomBy(flow.zoomOut) };
}

/** How far a span must move to lie in the room, with some of its surroundings. */
function shiftInto(room: number, start: number, length: number): number {
  if (start < 0) return room / 4 - start;
  return start + length > room ? (3 * room) / 4 - start - length : 0;
}
