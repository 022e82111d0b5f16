// The paths of the connections. They keep to the gaps and to their own slots, so none runs behind a box.
import type { Box } from '../model/view.ts';
import { type Arrangement, GAP, type Place, type PlacedColumn, type Point, portY } from './arrange.ts';

export interface Wire {
  readonly from: Box;
  readonly to: Box;
  /** Among the inlets of `to`. */
  readonly inlet: number;
  readonly start: Point;
  readonly end: Point;
  /** As SVG has it. */
  readonly path: string;
}

/** A wire sets out level for this far, under its width. */
export const LEAD = 14;
const RADIUS = 6;

export function wiresOf({ columns }: Arrangement): Wire[] {
  const exits = columns.map(({ places }) => new Map(places.flatMap(exitsOf)));
  const origins = new Map(
    columns.flatMap(({ places }, rank) =>
      places.flatMap(({ box }) => box?.outlets.map((signal) => [signal, { box, rank }] as const) ?? []),
    ),
  );
  return columns.flatMap(({ places }, rank) =>
    places.flatMap((place) =>
      place.takes.flatMap((signal, inlet): Wire[] => {
        const origin = origins.get(signal);
        if (!place.box || !origin) return [];
        const start = exits[origin.rank].get(signal)!;
        const end = { x: place.x, y: portY(place, inlet, place.takes.length) };
        let path = `M${start.x} ${start.y}`;
        for (let at = origin.rank; at < rank; at++) {
          const onward = at + 1 === rank ? end : exits[at + 1].get(signal)!;
          const entry = { x: columns[at + 1].places[0].x, y: onward.y };
          path += `${hop(exits[at].get(signal)!, entry, signal, columns[at].turn)}H${onward.x}`;
        }
        if (origin.rank >= rank) path += loop(start, end);
        return [{ from: origin.box, to: place.box, inlet, start, end, path }];
      }),
    ),
  );
}

export function exitsOf(place: Place): [string, Point][] {
  const { gives, x, width } = place;
  return gives.map((signal, i) => [signal, { x: x + width, y: portY(place, i, gives.length) }]);
}

/** From one column to the next, or back to the start of the next line. Signals that turn together never cross. */
function hop(from: Point, to: Point, signal: string, turn: PlacedColumn['turn']): string {
  if (!turn) return curve(from, to);
  const place = turn.signals.indexOf(signal);
  const outward = (turn.signals.length - 1 - place) * GAP.lane;
  const [right, lane, left] = [from.x + LEAD + outward, turn.y + outward, to.x - LEAD - place * GAP.lane];
  return detour(from, to, right, lane, left);
}

/** It stops short of `to`, so that a wire arrives level. */
export function curve(from: Point, to: Point): string {
  const middle = (from.x + LEAD + to.x - RADIUS) / 2;
  return `h${LEAD}C${middle} ${from.y} ${middle} ${to.y} ${to.x - RADIUS} ${to.y}`;
}

/** Level to `out`, up or down to the height `lane`, along that to `back`, and up or down to the height of `to`. */
export function detour(from: Point, to: Point, out: number, lane: number, back: number): string {
  const within = (length: number, most: number): number => Math.max(-most, Math.min(most, length / 2));
  const along = within(back - out, RADIUS);
  const [first, second] = [within(lane - from.y, RADIUS), within(to.y - lane, RADIUS)];
  return (
    `H${out - RADIUS}q${RADIUS} 0 ${RADIUS} ${first}V${lane - first}q0 ${first} ${along} ${first}` +
    `H${back - along}q${along} 0 ${along} ${second}V${to.y - second}q0 ${second} ${RADIUS} ${second}`
  );
}

function loop(from: Point, to: Point): string {
  const reach = GAP.column * 1.5;
  return `C${from.x + reach} ${from.y + reach} ${to.x - reach} ${to.y + reach} ${to.x} ${to.y}`;
}
