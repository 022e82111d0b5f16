// Columns wrap like the words of a paragraph, because twenty layers in one line would be too small to read.
import type { Box } from '../model/view.ts';
import type { Column, Slot } from './columns.ts';

const BOX_WIDTH = 116;
const HEIGHT = { box: 42, port: 12, passing: 2 };
/** Between columns there is room for a width, and between lines for the signals that lead back. */
export const GAP = { column: 52, slot: 16, line: 24, lane: 6 };
const PITCH = BOX_WIDTH + GAP.column;
/** The signals that lead back stand out on both sides. */
const MARGIN = { x: 38, y: 16 };
/** Below this zoom names cannot be read, so a graph is then cut to the room's width, and scrolled. */
export const LEGIBLE = 0.62;

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Place extends Slot, Size {
  readonly x: number;
  readonly y: number;
}

export type BoxPlace = Place & { readonly box: Box };

export interface PlacedColumn {
  readonly places: readonly Place[];
  /** If it ends a line: the signals that go on to the next, from the top down, and the highest lane for them. */
  readonly turn?: { readonly signals: readonly string[]; readonly y: number };
}

export interface Arrangement extends Size {
  readonly columns: readonly PlacedColumn[];
}

/** The wrapping that shows the graph largest; of equals, the one with the fewest and evenest lines. */
export function arrange(columns: readonly Column[], room: Size): Arrangement {
  const most = Math.max(1, Math.floor((room.width / LEGIBLE - 2 * MARGIN.x + GAP.column) / PITCH));
  const even = new Set(columns.map((_, i) => Math.ceil(columns.length / (i + 1))));
  const best = [...even.add(1)]
    .filter((perLine) => perLine <= most)
    .map((perLine) => wrap(columns, perLine))
    .reduce((a, b) => (zoomToFit(b, room) > zoomToFit(a, room) ? b : a));
  return zoomToFit(best, room) >= LEGIBLE ? best : wrap(columns, most);
}

/** Column by column, and each from the top down. */
export function placesOf({ columns }: Arrangement): BoxPlace[] {
  return columns.flatMap(({ places }) =>
    places.filter((place): place is BoxPlace => place.box !== undefined),
  );
}

/** 1 at most. */
export function zoomToFit({ width, height }: Size, room: Size): number {
  return Math.min(1, room.width / width, room.height / height);
}

/** The height of one of `count` ports on a side of the place. */
export function portY({ y, height }: Pick<Place, 'y' | 'height'>, index: number, count: number): number {
  return y + (height * (index + 0.5)) / count;
}

function wrap(columns: readonly Column[], perLine: number): Arrangement {
  const placed: PlacedColumn[] = [];
  let [top, bottom] = [MARGIN.y, MARGIN.y];
  columns.forEach((column, rank) => {
    const step = rank % perLine;
    const places = stack(column, MARGIN.x + step * PITCH, top, step > 0 ? placed[rank - 1].places : []);
    bottom = Math.max(bottom, ...places.map(({ y, height }) => y + height));
    if (step < perLine - 1 || rank === columns.length - 1) return void placed.push({ places });

    const taken = new Set(columns[rank + 1].flatMap(({ takes }) => takes));
    const signals = column.flatMap(({ gives }) => gives).filter((signal) => taken.has(signal));
    placed.push({ places, turn: { signals, y: bottom + GAP.line / 2 + GAP.lane / 2 } });
    top = bottom + GAP.line + signals.length * GAP.lane;
  });
  const width = Math.min(perLine, columns.length) * PITCH - GAP.column + 2 * MARGIN.x;
  return { columns: placed, width, height: bottom + MARGIN.y };
}

/** Each slot stands level with the highest that feeds it, unless the slot above is in the way. */
function stack(column: Column, x: number, top: number, before: readonly Place[]): Place[] {
  const levels = new Map(before.flatMap(({ gives, y, height }) => gives.map((id) => [id, y + height / 2])));
  let free = top;
  return column.map((slot) => {
    const ports = Math.max(slot.takes.length, slot.gives.length);
    const height = slot.box ? Math.max(HEIGHT.box, ports * HEIGHT.port) : HEIGHT.passing;
    const feeds = slot.takes.flatMap((signal) => levels.get(signal) ?? []);
    const y = Math.max(free, feeds.length > 0 ? Math.min(...feeds) - height / 2 : top);
    free = y + height + GAP.slot;
    return { ...slot, x, y, width: BOX_WIDTH, height };
  });
}
