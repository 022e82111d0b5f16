// One level of the graph as it is shown: laid out automatically, or with its boxes where the user has put them.
import { range } from '../../../base/lists.ts';
import {
  type Arrangement,
  type BoxPlace,
  GAP,
  MARGIN,
  PITCH,
  placesOf,
  type Point,
  type Rectangle,
} from './arrange.ts';
import { grown, meets } from './rectangles.ts';
import { routeWires } from './routes.ts';
import { type Wire, wiresOf } from './wires.ts';

export interface Drawing extends Rectangle {
  /** In the signals' order. */
  readonly places: readonly BoxPlace[];
  readonly wires: readonly Wire[];
  readonly byHand: boolean;
}

/** By box. */
export type Points = ReadonlyMap<string, Point>;

export function drawingOf(arrangement: Arrangement): Drawing {
  const { width, height } = arrangement;
  return {
    x: 0,
    y: 0,
    width,
    height,
    places: placesOf(arrangement),
    wires: wiresOf(arrangement),
    byHand: false,
  };
}

/** A box with no point, as a new one has none, takes the nearest free place after what feeds it. */
export function withPoints(drawing: Drawing, points: Points): Drawing {
  const taken = drawing.places.flatMap((place) =>
    points.has(place.box.id) ? { ...place, ...points.get(place.box.id) } : [],
  );
  if (taken.length === 0) return drawing;
  const fresh = drawing.places.filter(({ box }) => !points.has(box.id));
  // One that nothing feeds, such as the labels, goes before its reader, and so waits for that.
  for (const place of fresh.sort((a, b) => Number(a.takes.length === 0) - Number(b.takes.length === 0))) {
    const source = taken.find(({ gives }) => gives.includes(place.takes[0]));
    const reader = taken.find(({ takes }) => takes.includes(place.gives[0]));
    const { x, y } = source ?? reader ?? taken.at(-1)!;
    taken.push(freeNear({ ...place, x: x + (source ? PITCH : -PITCH), y }, taken));
  }

  const byBox = new Map(taken.map((place) => [place.box, place]));
  const places = drawing.places.map(({ box }) => byBox.get(box)!);
  const x = Math.min(...places.map((place) => place.x)) - MARGIN.x;
  // A wire may pass above the highest box, or below the lowest.
  const y = Math.min(...places.map((place) => place.y)) - 2 * MARGIN.y;
  const width = Math.max(...places.map((place) => place.x + place.width)) + MARGIN.x - x;
  const height = Math.max(...places.map((place) => place.y + place.height)) + 2 * MARGIN.y - y;
  return { x, y, width, height, places, wires: routeWires(places), byHand: true };
}

export function pointsOf({ places }: Drawing): Points {
  return new Map(places.map(({ box, x, y }) => [box.id, { x, y }]));
}

/** Ring by ring around the place, on a grid of columns and lines. */
function freeNear(place: BoxPlace, taken: readonly BoxPlace[]): BoxPlace {
  const line = place.height + GAP.line + GAP.lane;
  for (let reach = 0; ; reach++) {
    const ring = range(reach + 1).flatMap((across) =>
      [reach - across, across - reach].map((down) => ({
        ...place,
        x: place.x + across * PITCH,
        y: place.y + down * line,
      })),
    );
    const free = ring.find((spot) => !taken.some((other) => meets(grown(spot, GAP.lane), other)));
    if (free) return free;
  }
}
