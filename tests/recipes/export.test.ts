import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { exportRecipe } from '../../src/exchange/recipe/export.ts';
import { importRecipe } from '../../src/exchange/recipe/import.ts';
import { withFreshParameters } from '../../src/exchange/recipe/types.ts';
import { defaultProject } from '../../src/train/presets.ts';
import { classifying, modelFrom, randomModel } from '../exchange/random-model.ts';
import { hostWith, modelOf, outputsOf, suiteBackend } from '../exchange/support.ts';
import { bytesOf, filesWith, FUNCTIONS, importText, train } from './support.ts';

const backend = suiteBackend();

async function exportedFiles(model, options = {}) {
  const { files, notes } = exportRecipe(model, { name: 'net', ...options });
  const contents = {};
  for (const { name, write } of files) contents[name] = await bytesOf(write);
  return { contents, notes };
}

async function expectSameOutputs(model) {
  const { contents } = await exportedFiles(model);
  const again = await modelOf('net.lua', hostWith(contents));
  const [ours, theirs] = [await outputsOf(backend(), model), await outputsOf(backend(), again)];
  const [expected, found] = [ours, theirs].map((entries) => entries.flatMap(([, rows]) => rows.flat()));
  expect(found.length).toBe(expected.length);
  expect(Math.max(...found.map((value, i) => Math.abs(value - expected[i])))).toBeLessThan(1e-6);
  return again;
}

const INPUT = [
  ['x', 'features', [], { left: 1, right: 1 }],
  ['scale', 'window', ['x']],
];

describe('an exported recipe gives the model’s outputs', () => {
  test('for random graphs with any splice, branches, shared blocks and dropout', async () => {
    const lacking = ['tanh', 'relu', 'prelu', 'log', 'softmax', 'select', 'concat', 'combiner'];
    await fc.assert(
      fc.asyncProperty(fc.nat(), (seed) => expectSameOutputs(randomModel(seed, lacking)).then(() => {})),
      { seed: 3, numRuns: 25 },
    );
  });

  test('with fan-out, tied weights and names that are Lua’s words', async () => {
    const tied = { ltp: 'w"]] os.exit() --\n', bp: 'é\\' };
    const again = await expectSameOutputs(
      modelFrom([
        ['x', 'features', [], { left: 2, right: 0, order: 'by-frame' }],
        ['end', 'window', ['x']],
        ['1st', 'affine', ['end'], { width: 6 }, tied],
        ['train_net', 'affine', ['end'], { width: 6 }, tied],
        ['nil', 'sigmoid', ['1st']],
        ['mix', 'combiner', ['nil', 'train_net', 'nil'], { lambda: [1, -0.5, 1e-7] }],
        ...classifying('mix'),
      ]),
    );
    expect([...again.parameters.keys()]).toContain(tied.ltp);
    expect(again.classes.names).toEqual(['a', 'é', 'say_"c"', 'd']);
  });

  test('for a model that has no criterion, and no transform', () =>
    expectSameOutputs(
      modelFrom([
        INPUT[0],
        ['a', 'affine', ['x'], { width: 3 }],
        ['p', 'softmax', ['a']],
        ['out', 'output', ['p']],
      ]),
    ));
});

test('an exported recipe trains as the project does', async () => {
  const short = (project) => ({ ...project, schedule: { ...project.schedule, epochs: 1 } });
  const project = short(withFreshParameters(await importText(FUNCTIONS)));
  const { model } = await train(project, backend());
  const { contents, notes } = await exportedFiles(model, { project });
  expect(notes).toEqual([
    expect.stringContaining('sums an MSE'),
    'There is no cv list, so cv_scp names the training list.',
  ]);

  const files = filesWith(contents);
  const imported = await importRecipe('net.lua', [], files);
  expect(imported).toMatchObject({
    notes: [],
    missing: [],
    missingParameters: [],
    project: { update: project.update },
  });
  const goingOn = await train({ ...project, start: imported.project.start }, backend(), files);
  const again = await train(short(imported.project), backend(), files);
  expect(again.model.parameters).toEqual(goingOn.model.parameters);
  expect(again.model.parameters).not.toEqual(model.parameters);
});

test('a run’s own chunk files serve, unless weights must be rewritten', async () => {
  const namesFor = async (order) => {
    const model = modelFrom([['x', 'features', [], { order }], ...classifying('x')]);
    return Object.keys((await exportedFiles(model, { chunkFiles: ['final.nerv'] })).contents);
  };
  expect(await namesFor('by-coefficient')).toEqual(['net.lua', 'net.conf', 'net.dict']);
  expect(await namesFor('by-frame')).toEqual(['net.lua', 'net_params.nerv', 'net.conf', 'net.dict']);
});

test('the notes say where NERV would train otherwise, or not at all', async () => {
  const rows = [...INPUT, ['a', 'affine', ['scale'], { rateFactor: 2 }], ['drop', 'dropout', ['a']]];
  const { notes } = await exportedFiles(modelFrom([...rows, ...classifying('drop')]), {
    project: defaultProject(),
  });
  expect(notes[0]).toMatch(/"a" has a rate factor.*dropout "drop".*update rule/);
  expect(notes[1]).toContain('supply train.scp, cv.scp, ref.mlf');
  const late = await exportedFiles(modelFrom([...rows, ['b', 'bias', ['drop']], ...classifying('b')]));
  expect(late.notes[0]).toContain('no backward pass for "b"');
});

test.each([
  ['relu', {}, 'ReLU'],
  ['tanh', {}, 'Tanh'],
  ['select', { columns: '0-2' }, 'layers'],
  ['softmax', { blocks: [5, 10] }, 'a softmax in blocks'],
])('a %s layer is refused by name', (type, options, words) => {
  const model = modelFrom([...INPUT, ['odd', type, ['scale'], options], ...classifying('odd')]);
  expect(() => exportRecipe(model, { name: 'net' })).toThrow(
    new RegExp(`^Layer "odd" cannot go into a recipe: NERV lacks .*${words}`),
  );
});
