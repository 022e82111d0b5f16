import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse } from '../../src/network/analyse.ts';
import { PLAIN_LAYERS } from '../../src/network/layers/index.ts';
import { PRESETS, stackGraph } from '../../src/train/presets.ts';
import {
  add,
  connect,
  duplicate,
  group,
  remove,
  ungroup,
  withFrozen,
  withOptions,
} from '../../src/ui/graph/model/edits.ts';
import { parameterIds, rename, tie } from '../../src/ui/graph/model/names.ts';
import { graphOf, optionsOf, partNamed, partsOf } from '../../src/ui/graph/model/parts.ts';
import { addHiddenLayer, hiddenLayers, outputLayer } from '../../src/ui/graph/model/stack.ts';
import { withStreams } from '../../src/ui/graph/model/streams.ts';
import { readersOf, faultsOf, layer, meaningOf, nestedParts, SEED, SHAPE } from './graph-support.ts';

const STACK = partsOf(stackGraph([8, 8, 8]));
const meaning = (parts) => meaningOf(graphOf(parts));
const idsOf = (parts, id) => Object.values(parameterIds(partNamed(parts, id)));
const forAll = (arbitraries, check) => fc.assert(fc.property(...arbitraries, check), SEED);

test('grouping changes nothing that is computed, and ungrouping gives the graph back', () => {
  forAll([nestedParts], ({ flat, nested }) => {
    expect(meaning(nested)).toEqual(meaning(flat));
    const groups = nested.filter(({ type }) => type === 'graph');
    const opened = groups.reduce((parts, { id }) => ungroup(parts, id).parts, nested);
    expect(graphOf(opened)).toEqual(graphOf(flat));
  });
});

test("a nested graph's ports are written as NERV has them", () => {
  const [nested, reader] = graphOf(group(STACK, ['affine0', 'sigmoid0']).parts).layers.slice(3);
  expect(nested).toMatchObject({ id: 'group0', inputs: ['scale'], options: { outputs: ['sigmoid0'] } });
  expect(nested.options.layers.map(({ inputs }) => inputs)).toEqual([['<input>[1]'], ['affine0']]);
  expect(reader.inputs).toEqual(['group0[1]']);
});

test('renaming keeps the parameters, and no new layer is tied to them by its name', () => {
  forAll([nestedParts, fc.nat()], ({ nested }, pick) => {
    const { id } = nested[pick % nested.length];
    const renamed = rename(nested, id, 'other');
    const parameters = (parts) => Object.values(meaning(parts)).map((each) => each.parameters);
    expect(parameters(renamed)).toEqual(parameters(nested));
    expect(graphOf(rename(renamed, 'other', id))).toEqual(graphOf(nested));
  });
  expect(add(rename(STACK, 'affine0', 'first'), 'affine', {}).ids).toEqual(['affine4']);
});

test('removing a layer that was inserted on any connection gives the graph back', () => {
  forAll([nestedParts, fc.nat()], ({ nested }, pick) => {
    const readers = nested.filter(({ inputs }) => inputs.length > 0);
    const { id, inputs, owner } = readers[pick % readers.length];
    const { parts, ids } = add(nested, 'tanh', {
      owner,
      source: inputs[0],
      readers: [{ layer: id, index: 0 }],
    });
    expect(meaning(parts)[id].inputs[0]).toBe(ids[0]);
    expect(meaning(remove(partsOf(graphOf(parts)), ids))).toEqual(meaning(nested));
  });
});

test('a copy of a nested graph is a new branch with weights of its own', () => {
  const grouped = group(rename(STACK, 'affine0', 'first'), ['first', 'sigmoid0']).parts;
  const { parts, ids } = duplicate(grouped, ['group0']);
  const copies = parts.filter(({ owner }) => owner === ids[0]);
  expect(copies.map(({ id, inputs }) => [id, ...inputs])).toEqual([
    ['first0', 'scale'],
    ['sigmoid3', 'first0'],
  ]);
  expect(idsOf(parts, 'first0')).toEqual(['first0_ltp', 'first0_bp']);
  expect(graphOf(remove(parts, ids))).toEqual(graphOf(grouped));
});

test('tied layers change together, and get parameters of their own when untied', () => {
  const tied = tie(STACK, partNamed(STACK, 'affine2'), partNamed(STACK, 'affine1'));
  const changed = withOptions(tied, 'affine2', { width: 8, frozen: true, bias: false });
  expect([meaning(changed).affine2.parameters, partNamed(changed, 'affine1').options.frozen]).toEqual([
    ['affine1_ltp'],
    true,
  ]);
  for (const id of ['affine1', 'affine2']) {
    const untied = tie(tied, partNamed(tied, id));
    expect(new Set([...idsOf(untied, 'affine1'), ...idsOf(untied, 'affine2')]).size).toBe(4);
  }
});

test('edits that cannot work are refused with the reason', () => {
  expect(() => connect(STACK, 'affine1', [{ layer: 'affine0', index: 0 }])).toThrow(
    'loop: "affine0" already leads to "affine1"',
  );
  expect(() => group(STACK, ['affine0', 'affine1'])).toThrow('"dropout0" lies between');
  expect(() => rename(STACK, 'affine0', 'loss')).toThrow('Another layer has this name');
  expect(() => rename(STACK, 'affine0', 'a b')).toThrow('letters, digits and underscores');
});

test('a loop from a file can be removed', () => {
  const parts = partsOf({
    layers: [layer('a', 'tanh', ['b']), layer('b', 'tanh', ['a']), layer('c', 'tanh', ['b'])],
  });
  expect(graphOf(remove(parts, ['a', 'b'])).layers).toEqual([layer('c', 'tanh', [''])]);
});

test('a layer that is added to give the scores is as wide as the classes, and no other is', () => {
  const widthAfter = (source) => {
    const { parts, ids } = add(STACK, 'affine', { source, readers: readersOf(STACK, source) });
    return analyse(graphOf(parts), SHAPE).layers.get(ids[0]).width;
  };
  expect(['affine3', 'dropout0'].map(widthAfter)).toEqual([SHAPE.classes, 256]);
  const site = { source: 'affine3', readers: readersOf(STACK, 'affine3') };
  for (const type of Object.keys(PLAIN_LAYERS)) {
    const { parts, ids } = add(STACK, type, site);
    expect(optionsOf(partNamed(parts, ids[0])), type).toBeDefined();
  }
});

test('a nested graph is frozen whole, with the layers that are tied to its own, and thawed again', () => {
  const tied = tie(STACK, partNamed(STACK, 'affine2'), partNamed(STACK, 'affine1'));
  const grouped = group(tied, ['scale', 'affine0', 'sigmoid0', 'dropout0', 'affine1']).parts;
  const frozenIn = (parts) => parts.filter(({ options }) => options.frozen).map(({ id }) => id);
  const frozen = withFrozen(grouped, ['group0'], true);
  expect([frozenIn(frozen), faultsOf(frozen)]).toEqual([['affine0', 'affine1', 'affine2'], []]);
  expect(frozenIn(withFrozen(frozen, ['group0'], false))).toEqual([]);
});

test.each(['recogniser', 'keywords'])('in the preset %s, a hidden layer goes before the scores', (name) => {
  const parts = partsOf(PRESETS[name].graph([8], ['main']));
  const grown = addHiddenLayer(parts, outputLayer(parts));
  expect([outputLayer(grown).options.width, hiddenLayers(grown).length]).toEqual(['classes', 1]);
});

// Those with batches of their own look along time, and are no plain stacks.
test.each(Object.keys(PRESETS).filter((name) => !PRESETS[name].batching))(
  'in the preset %s, a hidden layer comes or goes and the rest keep their weights',
  (name) => {
    const parts = partsOf(PRESETS[name].graph(PRESETS[name].hidden, ['main']));
    const first = hiddenLayers(parts)[0].map(({ id }) => id);
    const edited = [addHiddenLayer(parts, outputLayer(parts)), remove(parts, first)];
    expect(edited.map((each) => hiddenLayers(each).length - hiddenLayers(parts).length)).toEqual([1, -1]);
    const { id } = outputLayer(parts);
    for (const each of edited) expect(meaning(each)[id].parameters).toEqual(meaning(parts)[id].parameters);
  },
);

test('the inputs follow the streams, and keep their context', () => {
  const streams = fc.uniqueArray(fc.constantFrom('main', 'pitch', 'ivector'), { minLength: 1 });
  forAll([streams, streams], (before, after) => {
    const start = stackGraph([8], before, { activation: 'relu', splice: { left: 0 } });
    const shape = { streams: after.map((name) => ({ name, width: 10 })), classes: 3 };
    const { layers, faults } = analyse(withStreams(start, after), shape);
    expect(faults).toEqual([]);
    expect(layers.get('centre').width).toBe(60 * after.length);
  });
});
