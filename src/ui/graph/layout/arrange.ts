// Columns wrap like the words of a paragraph, because twenty layers in one line would be too small to read.
import { range } from '../../../base/lists.ts';
import type { Box } from '../model/view.ts';
import type { Column, Slot } from './columns.ts';

const BOX_WIDTH = 116;
const HEIGHT = { box: 42, port: 12, passing: 2 };
/** Between columns there is room for a width, and between lines for the signals that lead back. */
export const GAP = { column: 52, slot: 16, line: 24, lane: 6 };
export const PITCH = BOX_WIDTH + GAP.column;
/** The signals that lead back stand out on both sides. */
export const MARGIN = { x: 38, y: 16 };
/** Below this zoom names cannot be read, so a graph is then cut to the room's width, and scrolled. */
export const LEGIBLE = 0.62;

/** A signal that is led back to a new line is as bad as this much less zoom. */
const TURN_COST = 0.03;

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export type Rectangle = Point & Size;
export type Place = Slot & Rectangle;

export type BoxPlace = Place & { readonly box: Box };

export interface PlacedColumn {
  readonly places: readonly Place[];
  /** If it ends a line: the signals that go on to the next, from the top down, and the highest lane for them. */
  readonly turn?: { readonly signals: readonly string[]; readonly y: number };
}

export interface Arrangement extends Size {
  readonly columns: readonly PlacedColumn[];
}

/** The wrapping that shows the graph largest and cuts it least; of equals, the one with the shortest lines. */
export function arrange(columns: readonly Column[], room: Size): Arrangement {
  const cuts = columns.map((column, rank) => signalsBetween(column, columns[rank + 1] ?? []));
  const most = Math.max(1, Math.floor((room.width / LEGIBLE - 2 * MARGIN.x + GAP.column) / PITCH));
  const wrapped = (perLine: number): Arrangement => wrap(columns, cuts, lineEnds(cuts, perLine));
  const merit = (arrangement: Arrangement): number => {
    const turns = arrangement.columns.flatMap(({ turn }) => turn?.signals ?? []);
    return zoomToFit(arrangement, room) - TURN_COST * turns.length;
  };
  const legible = range(Math.min(most, columns.length), 1)
    .map(wrapped)
    .filter((arrangement) => zoomToFit(arrangement, room) >= LEGIBLE);
  return legible.sort((a, b) => merit(b) - merit(a))[0] ?? wrapped(most);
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

function signalsBetween(column: Column, next: Column): string[] {
  const taken = new Set(next.flatMap(({ takes }) => takes));
  return column.flatMap(({ gives }) => gives).filter((signal) => taken.has(signal));
}

/** The last column of each line but the last. A line may be up to half short, if fewer signals are cut there. */
function lineEnds(cuts: readonly string[][], perLine: number): Set<number> {
  const ends = new Set<number>();
  for (let first = 0; first + perLine < cuts.length;) {
    const choices = range(perLine, first).slice(Math.floor((perLine - 1) / 2));
    const end = choices.reduce((best, rank) => (cuts[rank].length <= cuts[best].length ? rank : best));
    ends.add(end);
    first = end + 1;
  }
  return ends;
}

function wrap(columns: readonly Column[], cuts: readonly string[][], ends: Set<number>): Arrangement {
  const lanes = Math.max(0, ...Array.from(ends, (rank) => cuts[rank].length));
  const margin = Math.max(MARGIN.x, GAP.line + lanes * GAP.lane);
  const placed: PlacedColumn[] = [];
  let [first, top, right, bottom] = [0, MARGIN.y, margin, MARGIN.y];
  columns.forEach((column, rank) => {
    const x = margin + (rank - first) * PITCH;
    const places = stack(column, x, top, rank > first ? placed[rank - 1].places : []);
    right = Math.max(right, x + BOX_WIDTH);
    bottom = Math.max(bottom, ...places.map(({ y, height }) => y + height));
    if (!ends.has(rank)) return void placed.push({ places });

    placed.push({ places, turn: { signals: cuts[rank], y: bottom + (GAP.line + GAP.lane) / 2 } });
    [first, top] = [rank + 1, bottom + GAP.line + cuts[rank].length * GAP.lane];
  });
  return { columns: placed, width: right + margin, height: bottom + MARGIN.y };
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
