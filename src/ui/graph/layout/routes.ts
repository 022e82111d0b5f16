// The paths of the connections between boxes that may stand anywhere.
import { type BoxPlace, GAP, type Point, portY, type Rectangle } from './arrange.ts';
import { between, grown, RectangleIndex } from './rectangles.ts';
import { curve, detour, exitsOf, LEAD, type Wire } from './wires.ts';

/** How far above or below a box a wire may pass. */
const CLEARANCES = [15, 9, 21];
/** How far from its ends a wire may turn. */
const LEADS = [LEAD, LEAD + GAP.lane, LEAD + 2 * GAP.lane];
/** How far beyond its ends a way round is looked for, and among how many lanes. */
const REACH = 120;
const MAX_LANES_TRIED = 48;
/** As lengths of wire: of running behind a box, and of running along another signal. */
const COST = { box: 10_000, signal: 200 };

/** A straight piece that a wire has taken. */
type Stretch = Rectangle & { readonly signal: string };

export function routeWires(places: readonly BoxPlace[]): Wire[] {
  const origins = new Map(
    places.flatMap((place) => exitsOf(place).map(([signal, start]) => [signal, { from: place.box, start }])),
  );
  const [boxes, taken] = [new RectangleIndex(places), new RectangleIndex<Stretch>()];
  return places.flatMap((place) =>
    place.takes.flatMap((signal, inlet): Wire[] => {
      const origin = origins.get(signal);
      if (!origin) return [];
      const { start } = origin;
      const end = { x: place.x, y: portY(place, inlet, place.takes.length) };
      const direct = end.x > start.x && boxes.meeting(between(start, end)).length === 0;
      const way = direct ? curve(start, end) : goAround(start, end, signal, boxes, taken);
      return [{ ...origin, to: place.box, inlet, end, path: `M${start.x} ${start.y}${way}H${end.x}` }];
    }),
  );
}

/** By the cheapest lane. Its stretches are added to those that are taken. */
function goAround(
  start: Point,
  end: Point,
  signal: string,
  boxes: RectangleIndex<BoxPlace>,
  taken: RectangleIndex<Stretch>,
): string {
  const cost = (stretch: Rectangle): number => {
    const wide = grown(stretch, GAP.lane / 2);
    // Wires that merely cross can be told apart.
    const shared = taken
      .meeting(wide)
      .some((other) => other.signal !== signal && (other.width === 0) === (stretch.width === 0));
    return boxes.meeting(wide).length * COST.box + Number(shared) * COST.signal;
  };
  const level = (y: number, from: number, to: number): Rectangle => between({ x: from, y }, { x: to, y });
  const upright = (x: number, from: number, to: number): Rectangle => between({ x, y: from }, { x, y: to });
  const length = (y: number): number => Math.abs(y - start.y) + Math.abs(y - end.y);

  const near = boxes.meeting(grown(between(start, end), REACH));
  const beside = CLEARANCES.flatMap((gap) => near.flatMap(({ y, height }) => [y - gap, y + height + gap]));
  const lanes = [...new Set([start.y, end.y, ...beside])].sort((a, b) => length(a) - length(b));
  const lane = cheapest(
    lanes.slice(0, MAX_LANES_TRIED),
    (y) => length(y) + cost(level(y, start.x + LEAD, end.x - LEAD)),
  );
  const out = start.x + cheapest(LEADS, (lead) => cost(upright(start.x + lead, start.y, lane)));
  const back = end.x - cheapest(LEADS, (lead) => cost(upright(end.x - lead, lane, end.y)));
  for (const stretch of [upright(out, start.y, lane), level(lane, out, back), upright(back, lane, end.y)])
    taken.add({ ...stretch, signal });
  return detour(start, end, out, lane, back);
}

/** Of equals, the first. */
function cheapest(choices: readonly number[], costOf: (choice: number) => number): number {
  const costs = choices.map(costOf);
  return choices[costs.indexOf(Math.min(...costs))];
}
