import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PRESETS, stackGraph } from '../../src/train/presets.ts';
import { arrange, LEGIBLE, placesOf, zoomToFit } from '../../src/ui/graph/layout/arrange.ts';
import { columnsOf } from '../../src/ui/graph/layout/columns.ts';
import { drawingOf, pointsOf, withPoints } from '../../src/ui/graph/layout/drawing.ts';
import { meets } from '../../src/ui/graph/layout/rectangles.ts';
import { wiresOf } from '../../src/ui/graph/layout/wires.ts';
import { graphOf, partsOf } from '../../src/ui/graph/model/parts.ts';
import { boxesOf } from '../../src/ui/graph/model/view.ts';
import { cornersOf, expectLegible, layer, nestedParts, SEED } from './graph-support.ts';

const ROOM = { width: 716, height: 300 };
const arranged = (graph) => arrange(columnsOf(boxesOf(partsOf(graph))), ROOM);

test('nested graphs with skips are legible in any room', () => {
  const side = fc.integer({ min: 200, max: 2000 });
  fc.assert(
    fc.property(nestedParts, side, side, ({ nested }, width, height) =>
      expectLegible(nested, { width, height }),
    ),
    SEED,
  );
});

test.each(Object.keys(PRESETS))('the preset %s can be read at one glance in a small window', (name) => {
  const graph = PRESETS[name].graph(PRESETS[name].hidden, ['main']);
  expectLegible(partsOf(graph), ROOM);
  expect(zoomToFit(arranged(graph), ROOM)).toBeGreaterThanOrEqual(LEGIBLE);
});

test('a long graph is cut to the width of its room', () => {
  const { width, height } = arranged(stackGraph(Array(600).fill(8)));
  expect(ROOM.width / width).toBeGreaterThanOrEqual(LEGIBLE);
  expect(height).toBeGreaterThan(ROOM.height / LEGIBLE);
});

test('a graph with no layers, a loop or a loose end can be laid out', () => {
  expect(placesOf(arranged({ layers: [] }))).toEqual([]);
  const layers = [
    layer('a', 'tanh', ['b']),
    layer('b', 'tanh', ['a']),
    layer('constructor', 'concat', ['gone', 'constructor']),
  ];
  const arrangement = arranged({ layers });
  expect(placesOf(arrangement)).toHaveLength(3);
  expect(wiresOf(arrangement).filter(({ path }) => !path.includes('NaN'))).toHaveLength(3);
});

test('boxes stay where they were put, new ones cover none, and no wire is lost or hidden', () => {
  const cells = fc.uniqueArray(fc.tuple(fc.integer({ min: -3, max: 3 }), fc.integer({ min: -3, max: 3 })), {
    minLength: 1,
    maxLength: 20,
    selector: String,
  });
  const check = ({ flat }, spots) => {
    const automatic = drawingOf(arranged(graphOf(flat)));
    const moved = automatic.places.slice(0, spots.length);
    const points = new Map(
      moved.map(({ box }, i) => [box.id, { x: 168 * spots[i][0], y: 72 * spots[i][1] }]),
    );
    const drawing = withPoints(automatic, points);
    const { places, wires } = drawing;
    expect([...pointsOf(drawing)].slice(0, points.size)).toEqual([...points]);
    for (const place of places) expect(places.filter((other) => meets(place, other))).toEqual([place]);
    expect(wires).toHaveLength(automatic.wires.length);
    for (const { path, end } of wires) {
      const corners = cornersOf(path);
      expect(corners.at(-1)).toEqual(end);
      corners.slice(1).forEach((to, i) => {
        const from = corners[i];
        const [x, y] = [Math.min(from.x, to.x), Math.min(from.y, to.y)];
        const stretch = { x, y, width: Math.abs(from.x - to.x), height: Math.abs(from.y - to.y) };
        expect(places.filter((place) => meets(stretch, place))).toEqual([]);
        expect(meets(stretch, drawing)).toBe(true);
      });
    }
  };
  fc.assert(fc.property(nestedParts, cells, check), SEED);
});
