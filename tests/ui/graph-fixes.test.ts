import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stackGraph } from '../../src/train/presets.ts';
import { add, connect, duplicate, remove, withOptions } from '../../src/ui/graph/model/edits.ts';
import { fixFor } from '../../src/ui/graph/model/fixes.ts';
import { graphOf, partNamed, partsOf } from '../../src/ui/graph/model/parts.ts';
import { readersOf, faultsOf, layer, meaningOf, nestedParts, SEED, SHAPE } from './graph-support.ts';

const STACK = partsOf(stackGraph([8, 8, 8]));
const MANY = { ...SEED, numRuns: 200 };
const meaning = (parts) => meaningOf(graphOf(parts));
const plain = (parts) => parts.filter(({ type }) => type !== 'graph');
const edgesOf = (parts) =>
  parts.flatMap(({ id, inputs }) => inputs.map((source, index) => ({ source, layer: id, index })));
const cut = (parts, edges) => connect(parts, '', edges);

/** Presses the button under the graph for as long as there is one, and gives the graph after each press. */
function pressed(start) {
  const states = [start];
  for (;;) {
    const [fault] = faultsOf(states.at(-1));
    const fix = fault && fixFor(fault, states.at(-1), SHAPE);
    if (!fix) return states;
    states.push(partsOf(graphOf(fix.parts)));
    expect(states.length).toBeLessThan(20);
  }
}

const residual = () => {
  const { parts } = add(STACK, 'combiner', { source: 'dropout0', readers: readersOf(STACK, 'dropout0') });
  return connect(parts, 'scale', [{ layer: 'combiner0', index: 1 }]);
};

test.each([
  ['Set the width of affine3 to classes', withOptions(STACK, 'affine3', { width: 2 })],
  ['Set the width of affine0 to 143', residual()],
  ['Connect the labels', remove(STACK, ['labels'])],
  ['Connect sigmoid1 to dropout1', cut(STACK, readersOf(STACK, 'sigmoid1'))],
  ['Remove affine4', duplicate(STACK, ['affine0']).parts],
  ['Remove the 2 layers that end in sigmoid3', duplicate(STACK, ['affine0', 'sigmoid0']).parts],
  ['Read "main"', withOptions(STACK, 'features', { stream: 'pitch' })],
  ['Add a Softmax CE after affine3', remove(STACK, ['loss'])],
  ['Add a Softmax CE after affine3', remove(STACK, ['labels', 'loss'])],
  ['Add an output layer after dropout2', remove(STACK, ['labels', 'loss', 'affine3'])],
  ['Add a Softmax CE after affine4', duplicate(STACK, ['affine3']).parts],
])('the fix "%s" makes the graph sound, at whichever fault it is asked for', (label, parts) => {
  for (const fault of faultsOf(parts)) {
    const fix = fixFor(fault, parts, SHAPE);
    expect([fix.label, faultsOf(fix.parts)]).toEqual([label, []]);
  }
});

test('the ends of any connections that were cut from a stack are joined as they were', () => {
  const check = (edges) => void expect(meaning(pressed(cut(STACK, edges)).at(-1))).toEqual(meaning(STACK));
  fc.assert(fc.property(fc.subarray(edgesOf(STACK), { minLength: 1, maxLength: 4 }), check), MANY);
});

test('in any graph a cut connection is joined again, or if its source still feeds another, left to the user', () => {
  const check = ({ nested }, pick) => {
    const edge = edgesOf(nested)[pick % edgesOf(nested).length];
    const states = pressed(cut(nested, [edge]));
    if (readersOf(nested, edge.source).length > 1) expect(states).toHaveLength(1);
    else expect(states.slice(1).map(meaning)).toEqual([meaning(nested)]);
  };
  fc.assert(fc.property(nestedParts, fc.nat(), check), MANY);
});

const DAMAGES = [
  (parts, { id, inputs }) =>
    cut(
      parts,
      inputs.slice(-1).map((_, index) => ({ layer: id, index })),
    ),
  (parts, { id }) => remove(parts, [id]),
  (parts) => remove(parts, ['loss']),
  (parts, { id }) => duplicate(parts, [id]).parts,
  (parts, { id, type }) => (type === 'affine' ? withOptions(parts, id, { width: 2 }) : parts),
  (parts, { id, owner }) =>
    add(parts, 'combiner', { source: id, owner, readers: readersOf(parts, id) }).parts,
  (parts) => add(parts, 'tanh', {}).parts,
];

test('after any damage the remedies come to an end, and take away nothing that a whole network needs', () => {
  const damages = fc.array(fc.tuple(fc.constantFrom(...DAMAGES), fc.nat()), { minLength: 1, maxLength: 3 });
  const check = ({ nested }, list) => {
    const damaged = list.reduce(
      (parts, [damage, pick]) => damage(parts, plain(parts)[pick % plain(parts).length]),
      nested,
    );
    const states = pressed(partsOf(graphOf(damaged)));
    states.slice(1).forEach((after, i) => {
      const gone = plain(states[i]).filter(({ id }) => !partNamed(after, id));
      if (gone.length === 0) return;
      for (const part of plain(after)) expect(part.inputs).toEqual(partNamed(states[i], part.id).inputs);
      const messages = faultsOf(after).map(({ message }) => message);
      expect(messages.join()).not.toMatch(/\) is not connected|no criterion/);
      expect(faultsOf(states[i]).map(({ message }) => message)).toEqual(expect.arrayContaining(messages));
    });
  };
  fc.assert(fc.property(nestedParts, damages, check), MANY);
});

test('a loop from a file gets no remedy', () => {
  const layers = [layer('a', 'tanh', ['b']), layer('b', 'tanh', ['a']), layer('c', 'tanh', ['b'])];
  expect(pressed(partsOf({ layers }))).toHaveLength(1);
});
