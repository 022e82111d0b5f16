import fc from 'fast-check';
import { expect } from 'vitest';
import { analyse } from '../../src/network/analyse.ts';
import { arrange, placesOf } from '../../src/ui/graph/layout/arrange.ts';
import { columnsOf } from '../../src/ui/graph/layout/columns.ts';
import { wiresOf } from '../../src/ui/graph/layout/wires.ts';
import { group } from '../../src/ui/graph/model/edits.ts';
import { graphOf, partsOf } from '../../src/ui/graph/model/parts.ts';
import { boxesOf } from '../../src/ui/graph/model/view.ts';

export const SEED = { seed: 7, numRuns: 60 };
export const SHAPE = { streams: [{ name: 'main', width: 13 }], classes: 5 };
export const layer = (id, type, inputs = [], options = {}) => ({ id, type, inputs, options });
export const faultsOf = (parts) => analyse(graphOf(parts), SHAPE).faults;

/** What the network computes: each layer's type, sources and parameters. */
export function meaningOf(graph, shape = SHAPE) {
  const { layers, faults } = analyse(graph, shape);
  expect(faults).toEqual([]);
  const entries = [...layers].map(
    ([
      id,
      {
        layer: { type, inputs },
        parameters,
      },
    ]) => [id, { type, inputs, parameters: parameters.map((parameter) => parameter.id) }],
  );
  return Object.fromEntries(entries);
}

/** Sound flat graphs: a chain in which some layers also read an earlier one. */
export const flatParts = fc.array(fc.option(fc.nat(), { freq: 2 }), { maxLength: 14 }).map((skips) => {
  const chain = skips.map((skip, i) =>
    skip === null
      ? layer(`n${i + 1}`, 'affine', [`n${i}`], { width: 8 })
      : layer(`n${i + 1}`, 'concat', [`n${i}`, `n${skip % (i + 1)}`]),
  );
  const end = [
    layer('scores', 'affine', [`n${skips.length}`], { width: 'classes' }),
    layer('labels', 'labels'),
    layer('loss', 'softmaxCe', ['scores', 'labels']),
  ];
  return partsOf({ layers: [layer('n0', 'features', [], { left: 0, right: 0 }), ...chain, ...end] });
});

/** Such a graph, and the same with runs of its layers grouped, and grouped again. */
export const nestedParts = fc
  .tuple(flatParts, fc.array(fc.tuple(fc.nat(), fc.nat(4)), { maxLength: 5 }))
  .map(([flat, runs]) => {
    const nested = runs.reduce((parts, [start, length]) => {
      const top = parts.filter(({ owner }) => !owner).map(({ id }) => id);
      return partsOf(graphOf(group(parts, top.slice(start % top.length).slice(0, length + 1)).parts));
    }, flat);
    return { flat, nested };
  });

/** At every level: no box covers another, each connection has its wire, and no wire runs behind a box. */
export function expectLegible(parts, room) {
  for (const scope of [undefined, ...parts.filter(({ type }) => type === 'graph').map(({ id }) => id)]) {
    const boxes = boxesOf(parts, scope);
    const arrangement = arrange(columnsOf(boxes), room);
    const places = placesOf(arrangement);
    const meeting = (a, b) =>
      places.filter(
        ({ x, y, width, height }) =>
          Math.max(a.x, b.x) > x &&
          Math.min(a.x, b.x) < x + width &&
          Math.max(a.y, b.y) > y &&
          Math.min(a.y, b.y) < y + height,
      );
    expect(places).toHaveLength(boxes.length);
    for (const place of places) {
      const corner = { x: place.x + place.width, y: place.y + place.height };
      expect(meeting(place, corner)).toEqual([place]);
      expect(corner.x < arrangement.width && corner.y < arrangement.height).toBe(true);
    }
    const wires = wiresOf(arrangement);
    expect(wires).toHaveLength(boxes.flatMap(({ inlets }) => inlets).filter(({ signal }) => signal).length);
    for (const { path, end } of wires) {
      const points = cornersOf(path);
      expect(points.at(-1)).toEqual(end);
      expect(points.slice(1).flatMap((point, i) => meeting(points[i], point))).toEqual([]);
    }
  }
}

export function cornersOf(path) {
  let at;
  return [...path.matchAll(/([A-Za-z])([^A-Za-z]+)/g)].map(([, command, text]) => {
    const [last, before] = text.split(' ').map(Number).toReversed();
    const moves = {
      H: { x: last },
      V: { y: last },
      h: { x: at?.x + last },
      q: { x: at?.x + before, y: at?.y + last },
    };
    return (at = { ...at, ...(moves[command] ?? { x: before, y: last }) });
  });
}

/** The ports that a layer feeds. */
export function readersOf(parts, source) {
  return parts.flatMap(({ id, inputs }) =>
    inputs.flatMap((input, index) => (input === source ? [{ layer: id, index }] : [])),
  );
}
