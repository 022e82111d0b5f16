import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse } from '../../src/network/analyse.ts';
import { PRESETS, stackGraph } from '../../src/train/presets.ts';
import {
  addHiddenLayer,
  hiddenLayers,
  outputLayer,
  removeHiddenLayer,
  withOptions,
  withStreams,
} from '../../src/ui/graph/edits.ts';
import { arrange, NODE, rankLayers } from '../../src/ui/graph/layout.ts';

const SEED = { seed: 7, numRuns: 40 };
const hidden = fc.array(fc.integer({ min: 1, max: 4096 }), { maxLength: 12 });
const streams = fc.uniqueArray(fc.constantFrom('main', 'pitch', 'ivector'), { minLength: 1 });

test('adding a hidden layer gives the stack with its last width repeated', () => {
  fc.assert(
    fc.property(hidden, streams, (widths, names) => {
      const graph = stackGraph(widths, names);
      expect(addHiddenLayer(graph, outputLayer(graph))).toEqual(
        stackGraph([...widths, widths.at(-1) ?? 256], names),
      );
    }),
    SEED,
  );
});

test('removing any hidden layer gives the stack without it', () => {
  fc.assert(
    fc.property(hidden, (widths) => {
      const graph = stackGraph(widths);
      expect(hiddenLayers(graph).map((layer) => removeHiddenLayer(graph, layer))).toEqual(
        widths.map((_, i) => stackGraph(widths.toSpliced(i, 1))),
      );
    }),
    SEED,
  );
});

test.each(Object.keys(PRESETS))('the preset %s stays sound when a hidden layer comes or goes', (name) => {
  const graph = PRESETS[name].graph(PRESETS[name].hidden, ['main']);
  const edited = [
    addHiddenLayer(graph, outputLayer(graph)),
    removeHiddenLayer(graph, hiddenLayers(graph).at(-1)),
  ];
  const shape = { streams: [{ name: 'main', width: 13 }], classes: 5 };
  expect(edited.map((each) => analyse(each, shape).faults)).toEqual([[], []]);
  expect(edited.map((each) => hiddenLayers(each).length - hiddenLayers(graph).length)).toEqual([1, -1]);
});

test('the inputs follow the streams, and keep their context', () => {
  fc.assert(
    fc.property(streams, streams, (before, after) => {
      const start = stackGraph([8], before);
      const inputs = start.layers.filter(({ type }) => type === 'features');
      const edited = inputs.reduce(
        (graph, { id, options }) => withOptions(graph, id, { ...options, left: 0 }),
        start,
      );
      const shape = { streams: after.map((name) => ({ name, width: 10 })), classes: 3 };
      const { layers, faults } = analyse(withStreams(edited, after), shape);
      expect(faults).toEqual([]);
      expect(layers.get('centre').width).toBe(60 * after.length);
    }),
    SEED,
  );
});

test('the layout fits its room, and no two layers overlap', () => {
  const side = fc.integer({ min: 200, max: 2000 });
  fc.assert(
    fc.property(hidden, streams, side, side, (widths, names, width, height) => {
      const graph = stackGraph(widths, names);
      const { places, zoom } = arrange(rankLayers(graph), { width, height });
      const all = graph.layers.map(({ id }) => places.get(id));
      for (const a of all) {
        expect((a.x + NODE.width) * zoom).toBeLessThanOrEqual(width);
        expect((a.y + NODE.height) * zoom).toBeLessThanOrEqual(height);
        const covering = all.filter(
          (b) => Math.abs(a.x - b.x) < NODE.width && Math.abs(a.y - b.y) < NODE.height,
        );
        expect(covering).toHaveLength(1);
      }
    }),
    SEED,
  );
});

test('a graph with no layers, a loop or a loose end can be laid out', () => {
  const layer = (id, ...inputs) => ({ id, type: 'sigmoid', inputs, options: {} });
  for (const layers of [
    [],
    [layer('a', 'b'), layer('b', 'a'), layer('constructor', 'gone', 'constructor')],
  ]) {
    const { places, zoom } = arrange(rankLayers({ layers }), { width: 800, height: 400 });
    expect([places.size, zoom]).toEqual([layers.length, 1]);
  }
});
