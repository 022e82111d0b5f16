import { describe, expect, it } from 'vitest';
import { defaultProject, PRESETS, withPreset } from '../../src/train/presets.ts';
import { add, group, remove, withOptions } from '../../src/ui/graph/model/edits.ts';
import { lineageAfter, newLineage } from '../../src/ui/graph/model/lineage.ts';
import { parameterIds, rename, tie } from '../../src/ui/graph/model/names.ts';
import { graphOf, partNamed, partsOf } from '../../src/ui/graph/model/parts.ts';
import { addHiddenLayer, outputLayer } from '../../src/ui/graph/model/stack.ts';
import { launchOf, startOf } from '../../src/ui/run/start.ts';
import { runWith } from '../support/runs.ts';
import { readersOf } from './graph-support.ts';

const shape = { streams: [{ name: 'main', width: 13 }], classes: 39 };
const data = { shape, identity: 7 };

const edited = (project, ...changes) =>
  changes.reduce((before, change) => {
    const parts = partsOf(before.graph);
    const after = change(parts);
    return { ...before, graph: graphOf(after), lineage: lineageAfter(before, parts, after) };
  }, project);
const option = (id, more) => (parts) => withOptions(parts, id, { ...partNamed(parts, id).options, ...more });
const tying = (id, other) => (parts) => tie(parts, partNamed(parts, id), partNamed(parts, other));
const replacing = (id) => [
  (parts) => remove(parts, [id]),
  (parts) =>
    add(parts, 'affine', { source: 'dropout2', readers: readersOf(parts, 'dropout2') }, { width: 'classes' })
      .parts,
];
const after = (record, more) => ({ record, runs: [record], ...more });
const launch = (project, runs) => launchOf(project, runs, data, startOf(project, runs, data));

const project = edited(defaultProject(), (parts) => addHiddenLayer(parts, outputLayer(parts)));
const run = runWith([1], { project, shape, dataIdentity: 7 });
const slower = { ...project, update: { ...project.update, learningRate: 0.001 } };
const frozen = option('affine1', { frozen: true });

it.each([
  ['Starts afresh', project, { runs: [] }, data],
  ['Goes on from Run', project, after(run), data],
  ['Goes on from Run', edited(project, (parts) => rename(parts, 'affine1', 'other')), after(run), data],
  ['Starts afresh: new settings', slower, after(run), data],
  ['Starts afresh: new settings', edited(project, option('dropout0', { rate: 0.5 })), after(run), data],
  ['Goes on from Run', edited(slower, frozen), after(run), data],
  ['Goes on from Run', slower, after(run, { choice: { run: run.id, goOn: true } }), data],
  ['Starts afresh', project, after(run, { choice: { run: run.id, goOn: false } }), data],
  ['Starts afresh: new data', project, after(run), { shape, identity: 8 }],
  ['Starts afresh: new seed', { ...project, seed: 2 }, after(run), data],
  ['Starts afresh: no weights fit', { ...project, lineage: newLineage(project.graph) }, after(run), data],
  ['Starts from files: new files', { ...project, start: { files: ['a.nerv'] } }, after(run), data],
  ['Waits for the data', project, after(run), {}],
])('Train says "%s" (%#)', (words, ...state) => {
  expect(startOf(...state).words).toBe(words);
});

describe('going on', () => {
  const sourceOf = (changed, runs, id) =>
    startOf(changed, runs, data).sources.get(parameterIds(partNamed(partsOf(changed.graph), id)).ltp);

  it.each(['affine1', 'affine3'])(
    'after a tie is undone on %s, gives each layer what it had in the run',
    (id) => {
      const tied = edited(project, tying('affine3', 'affine1'));
      const untied = edited(tied, tying(id));
      const sources = (runs) => ['affine1', 'affine3'].map((layer) => sourceOf(untied, runs, layer));
      expect(sources(after(run))).toEqual(['affine1_ltp', 'affine3_ltp']);
      expect(sources(after({ ...run, project: tied }))).toEqual(['affine1_ltp', 'affine1_ltp']);
    },
  );

  it('follows each copy of a repeated graph, through a change of name and of the count', () => {
    const repeat = (times) => (parts) =>
      parts.map((part) => (part.id === 'group0' ? { ...part, options: { repeat: times } } : part));
    const twice = edited(project, (parts) => group(parts, ['affine1', 'sigmoid1']).parts, repeat(2));
    const runs = after({ ...run, project: twice }, { choice: { run: run.id, goOn: true } });
    const { sources, fates } = startOf(
      edited(twice, (parts) => rename(parts, 'affine1', 'block'), repeat(3)),
      runs,
      data,
    );
    expect(['', '__2', '__3'].map((copy) => sources.get(`affine1_ltp${copy}`))).toEqual([
      'affine1_ltp',
      'affine1__2_ltp',
      undefined,
    ]);
    expect(fates.get('block')).toBe('part');
  });

  it.each(Object.keys(PRESETS))('keeps every layer of the preset %s', (name) => {
    const preset = withPreset(project, name);
    const { fates } = startOf(preset, after({ ...run, project: preset }), data);
    expect(new Set(fates.values())).toEqual(new Set(['kept']));
  });

  it('makes the normalisation anew only where its input has changed', () => {
    const goOn = after(run, { choice: { run: run.id, goOn: true } });
    expect(launch(project, goOn).inheritance.ids.has('centre_bias')).toBe(true);
    const { ids } = launch(edited(project, option('features', { order: 'by-frame' })), goOn).inheritance;
    expect([ids.has('centre_bias'), ids.has('affine0_ltp')]).toEqual([false, true]);
  });

  it.each([
    ['Train it first', edited(project, frozen), { runs: [] }],
    ['Choose “Go on”', edited(project, frozen), after(run, { choice: { run: run.id, goOn: false } })],
    ['Undo the edit', edited(project, frozen, option('affine0', { width: 9 })), after(run)],
  ])('refuses a frozen layer without weights: "%s"', (remedy, changed, runs) => {
    expect(startOf(changed, runs, data).faults).toEqual([
      { layer: 'affine1', message: expect.stringContaining(remedy) },
    ]);
  });
});

it("gives a new layer none of a recipe's parameters, though it has a deleted layer's name", () => {
  const recipe = {
    ...project,
    lineage: newLineage(project.graph),
    start: { files: ['init.nerv'], initialiseMissing: false },
  };
  const changed = edited(recipe, ...replacing('affine2'));
  const { project: launched, inheritance } = launch(changed, { runs: [] });
  expect(changed.graph.layers.map(({ id }) => id)).toContain('affine2');
  expect(['affine1_ltp', 'affine2_ltp'].map((id) => inheritance.ids.has(id))).toEqual([true, false]);
  expect(launched.start).toEqual({ files: ['init.nerv'], initialiseMissing: true });
});

it("asks the data for an opened model's classes only while its output layer is there", () => {
  const demands = { classes: { count: 39 }, widths: { main: 13 } };
  const model = {
    ...run,
    outcome: 'imported',
    project: { ...project, start: { files: ['m.nerv'], demands } },
  };
  expect(launch(project, after(model)).project.start.demands).toMatchObject(demands);
  const { widths, classes } = launch(edited(project, ...replacing('affine2')), after(model)).project.start
    .demands;
  expect([widths, classes]).toEqual([{ main: 13 }, undefined]);
});
