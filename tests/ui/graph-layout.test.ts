import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PRESETS, stackGraph } from '../../src/train/presets.ts';
import { arrange, LEGIBLE, placesOf, zoomToFit } from '../../src/ui/graph/layout/arrange.ts';
import { columnsOf } from '../../src/ui/graph/layout/columns.ts';
import { wiresOf } from '../../src/ui/graph/layout/wires.ts';
import { partsOf } from '../../src/ui/graph/model/parts.ts';
import { boxesOf } from '../../src/ui/graph/model/view.ts';
import { expectLegible, layer, nestedParts, SEED } from './graph-support.ts';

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
