import { expect, test } from 'vitest';
import { z } from 'zod';
import { LAYERS } from '../../src/network/layers/index.ts';
import { defaultProject } from '../../src/train/presets.ts';
import { projectSchema } from '../../src/train/project.ts';
import { choicesOf, edit, fieldsOf, fromText, toText, valueAt } from '../../src/ui/forms/fields.ts';

const leaves = (fields, within = []) =>
  fields.flatMap((field) => (field.fields ? leaves(field.fields, [...within, field]) : [[...within, field]]));

function typeInto(schema, document, key, text) {
  const path = leaves(fieldsOf(schema)).find((candidate) => candidate.at(-1).key === key);
  return edit(schema, document, path, fromText(path.at(-1), text));
}

test('every field of the project and of every layer takes back the text that it shows', () => {
  const forms = [
    [projectSchema, defaultProject()],
    ...Object.values(LAYERS).map(({ options }) => [options, {}]),
  ];
  for (const [schema, document] of forms) {
    for (const path of leaves(fieldsOf(schema))) {
      const value = valueAt(document, path);
      const result = edit(schema, document, path, fromText(path.at(-1), toText(value)));
      expect(result.refusal).toBeUndefined();
      expect(valueAt(result.document, path)).toEqual(value);
    }
  }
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
