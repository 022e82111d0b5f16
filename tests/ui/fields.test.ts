import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { LAYERS, PLAIN_LAYERS } from '../../src/network/layers/index.ts';
import { combiningSchema } from '../../src/data/sequence/packing.ts';
import { defaultProject } from '../../src/train/presets.ts';
import { projectSchema } from '../../src/train/project.ts';
import { choicesOf, edit, fieldsIn, fieldsOf, fromText, toText, valueAt } from '../../src/ui/forms/fields.ts';

/** These are edited by the Data panel and the graph, and by no form. */
const NO_FIELDS = ['files', 'layers'];
const PROJECT = defaultProject();
const FORMS = [
  [
    projectSchema,
    {
      ...PROJECT,
      frontEnd: { ...PROJECT.frontEnd, htkByStream: { target: {} }, columns: { Gender: 'unused' } },
    },
  ],
  [combiningSchema, {}],
  ...Object.values(PLAIN_LAYERS).map(({ options }) => [options, {}]),
];

const leaves = (document, fields, within = []) =>
  fields.flatMap((field) => {
    const path = [...within, field];
    const members = fieldsIn(document, path);
    if (members) return leaves(document, members, path);
    return NO_FIELDS.includes(field.key) ? [] : [path];
  });

function typeInto(schema, document, key, text) {
  const path = leaves(document, fieldsOf(schema)).find((candidate) => candidate.at(-1).key === key);
  return edit(schema, document, path, fromText(path.at(-1), text));
}

test('every field of the project and of every layer takes back the text that it shows', () => {
  for (const [schema, document] of FORMS) {
    for (const path of leaves(document, fieldsOf(schema))) {
      const value = valueAt(document, path);
      const result = edit(schema, document, path, fromText(path.at(-1), toText(value)));
      expect(result.refusal).toBeUndefined();
      expect(valueAt(result.document, path)).toEqual(value);
    }
  }
});

test('no field wants JSON: each holds a word, a number, a tick or a list of words or numbers', () => {
  const isPlain = ({ type, anyOf }) =>
    anyOf?.every(isPlain) ?? ['string', 'number', 'integer', 'boolean'].includes(type);
  const fields = FORMS.flatMap(([schema, document]) => leaves(document, fieldsOf(schema))).map((path) =>
    path.at(-1),
  );
  const wanting = fields.filter(
    ({ schema, description = '' }) =>
      !isPlain(schema.items ?? schema) || /[{[]"|JSON|brackets/.test(description),
  );
  expect(fields.filter(({ key }) => ['targetKind', 'Gender'].includes(key))).toHaveLength(3);
  expect(wanting.map(({ key }) => key)).toEqual([]);
});

test('a list of names is typed with commas, and any names come back as they were', () => {
  const [field] = fieldsOf(z.object({ names: z.array(z.string()) }));
  expect(fromText(field, 'F1 (Hz),F2 , "a, b", 3, 5" disc')).toEqual([
    'F1 (Hz)',
    'F2',
    'a, b',
    '3',
    '5" disc',
  ]);
  const names = fc.array(fc.string({ unit: fc.constantFrom(...'a1 ,"[é') }), { minLength: 1 });
  fc.assert(
    fc.property(names, (list) => void expect(fromText(field, toText(list))).toEqual(list)),
    { seed: 7, numRuns: 500 },
  );
});

test.each(['0', '1.5', '1,024', 'Infinity', 'wide'])('the width %s is refused', (text) => {
  const refusal = 'Use a whole number from 1 up to 131072, or "classes", or "features".';
  expect(typeInto(LAYERS.affine.options, {}, 'width', text)).toEqual({ refusal });
});

test.each([
  [' 512 ', 512],
  ['1e3', 1000],
  ['classes', 'classes'],
  ['', 256],
])('the width "%s" is taken', (text, width) => {
  expect(typeInto(LAYERS.affine.options, { width: 8 }, 'width', text).document.width).toBe(width);
});

test('a schema that the page has never seen gets a form, with its own messages', () => {
  const schema = z.object({
    warmUpSteps: z.array(z.int()).default([1]),
    label: z.string().regex(/^\d+$/, 'Give digits.').default('1'),
    centred: z.boolean().optional(),
  });
  const fields = fieldsOf(schema);
  expect(fields.map(({ title }) => title)).toEqual(['Warm up steps', 'Label', 'Centred']);
  expect(choicesOf(fields[2])).toEqual([undefined, true, false]);
  expect(typeInto(schema, {}, 'warmUpSteps', '[2, 3]').document.warmUpSteps).toEqual([2, 3]);
  expect(typeInto(schema, {}, 'label', '007').document.label).toBe('007');
  expect(typeInto(schema, {}, 'label', 'x').refusal).toBe('Give digits.');
});

test.each(['1, -0.5', '1 -0.5', '[1,-0.5]', '1; -5e-1,'])('the list "%s" is taken', (text) => {
  expect(typeInto(LAYERS.combiner.options, {}, 'lambda', text).document.lambda).toEqual([1, -0.5]);
});

test('a list may have one item, and a bad item is refused', () => {
  expect(typeInto(LAYERS.softmax.options, {}, 'blocks', '39').document.blocks).toEqual([39]);
  for (const text of ['3, x', '3, 1.5', '0']) {
    expect(typeInto(LAYERS.softmax.options, {}, 'blocks', text).refusal).toBe(
      'Use a list of up to 256 with commas between, each a whole number from 1.',
    );
  }
});
