// Blocks, repeats and frame rates in the editor.
import { describe, expect, it } from 'vitest';
import { costsOf } from '../../src/analysis/costs.ts';
import { BLOCKS } from '../../src/network/blocks.ts';
import { flatten } from '../../src/network/flatten.ts';
import { PLAIN_LAYERS } from '../../src/network/layers/index.ts';
import { unroll } from '../../src/network/repeat.ts';
import { defaultProject, PRESETS, withPreset } from '../../src/train/presets.ts';
import { analyseShown, withCopies } from '../../src/ui/graph/model/analysis.ts';
import { addBlock, unrolledSize, withSettings } from '../../src/ui/graph/model/blocks.ts';
import { add, group, remove, ungroup } from '../../src/ui/graph/model/edits.ts';
import { fixFor } from '../../src/ui/graph/model/fixes.ts';
import { lineageAfter } from '../../src/ui/graph/model/lineage.ts';
import { rename } from '../../src/ui/graph/model/names.ts';
import { graphOf, partNamed, partsOf } from '../../src/ui/graph/model/parts.ts';
import { hiddenLayers } from '../../src/ui/graph/model/stack.ts';
import { boxesOf } from '../../src/ui/graph/model/view.ts';
import { startOf } from '../../src/ui/run/start.ts';
import { differences, settingsOf } from '../../src/ui/runs/settings.ts';
import { runWith } from '../support/runs.ts';
import { readersOf, expectLegible, faultsOf, meaningOf, SHAPE } from './graph-support.ts';

const presetParts = (name, hidden = PRESETS[name].hidden) => partsOf(PRESETS[name].graph(hidden, ['main']));
const after = (parts, source) => ({
  source,
  owner: partNamed(parts, source).owner,
  readers: readersOf(parts, source),
});
const option = (id, more) => (parts) => withSettings(parts, id, { ...partNamed(parts, id).options, ...more });
const analysed = (parts) => analyseShown(graphOf(parts), SHAPE);
const quick = presetParts('quick', [32]);
const tdnn = presetParts('tdnn', [16, 16, 16]);

describe('blocks', () => {
  it.each(Object.keys(BLOCKS))('%s fits after a layer, twice, and goes without a trace', (name) => {
    const first = addBlock(quick, name, after(quick, 'dropout0'), 32);
    const renamed = rename(first.parts, first.ids[0], 'other');
    const second = addBlock(renamed, name, after(renamed, 'sigmoid0'), 32);
    const parts = option('other', { repeat: 3 })(second.parts);
    expect(faultsOf(parts)).toEqual([]);
    expect(unrolledSize(parts)).toBe(flatten(unroll(graphOf(parts))).owners.size);
    expect(hiddenLayers(parts).map(([{ id }]) => id)).toEqual(['affine0']);
    expectLegible(parts, { width: 700, height: 300 });
    expect(meaningOf(graphOf(remove(parts, ['other', ...second.ids])))).toEqual(meaningOf(graphOf(quick)));
    expect(() => ungroup(parts, 'other')).toThrow(/Set “Repeat” to 1/);
  });

  it.each(['tdnn', 'conformer'])('of %s follow the width before them, and their repeat count', (name) => {
    const small = presetParts(name, [16, 16]);
    const { id } = small.find(({ type }) => type === 'graph');
    const edited = option(id, { repeat: 3 })(option('convolution', { width: 64 })(small));
    expect(graphOf(edited)).toEqual(graphOf(presetParts(name, [64, 64, 64])));
  });

  it('count every copy, and show what leaves the last', () => {
    const box = boxesOf(tdnn).find(({ id }) => id === 'tdnnf0');
    const analysis = analysed(tdnn);
    const layers = withCopies(box.layers, analysis).map((id) => analysis.layers.get(id));
    expect(costsOf(layers, defaultProject()).parameters).toBe(3 * (2 * 16 * 4 + 2 * 4 * 16 + 16 + 2 * 16));
    expect(box.sources).toEqual(analysis.layers.get('affine1').layer.inputs);
    const nested = option('group0', { repeat: 2 })(group(tdnn, ['tdnnf0']).parts);
    const sourcesIn = (scope, id) => boxesOf(nested, scope).find((each) => each.id === id).sources;
    expect(sourcesIn(undefined, 'group0')).toEqual(analysed(nested).layers.get('affine1').layer.inputs);
    expect(sourcesIn('group0', 'tdnnf0')).toEqual(['tdnnf0_sum___3']);
  });

  it('lay a fault of a later copy at the layer that is shown', () => {
    const halving = add(quick, 'glu', after(quick, 'dropout0')).parts;
    const { faults } = analysed(option('group0', { repeat: 7 })(group(halving, ['glu0']).parts));
    expect(faults).toEqual([
      {
        layer: 'glu0',
        message: expect.stringMatching(/^Layer "glu0", where it is repeated: port 1 is 1 wide/),
      },
    ]);
  });
});

it('adds every layer that looks along time or normalises with sound options, and counts its costs', () => {
  for (const [type, { group: kind }] of Object.entries(PLAIN_LAYERS)) {
    if (kind !== 'time' && kind !== 'normalisation') continue;
    const { parts, ids } = add(quick, type, after(quick, 'dropout0'));
    const { layers, faults } = analysed(parts);
    expect(
      faults.map(({ layer }) => layer),
      type,
    ).toEqual(type === 'pooling' ? ['loss'] : []);
    expect(Object.values(costsOf([layers.get(ids[0])], defaultProject())).every(Number.isFinite), type).toBe(
      true,
    );
  }
});

it.each([
  ['convolution', 'loss', 'Pool the labels'],
  ['tdnnf0_wide', 'tdnnf0_sum', 'Add Upsampling after tdnnf0_dropout'],
])('a stride in %s is a fault at %s, with a remedy', (id, layer, label) => {
  const parts = option(id, { stride: 2 })(tdnn);
  const { faults } = analysed(parts);
  expect(faults).toEqual([{ layer, message: expect.stringContaining('a row for every 2 frames') }]);
  const fix = fixFor(faults[0], parts, SHAPE);
  expect([fix.label, faultsOf(fix.parts)]).toEqual([label, []]);
});

it('offers a kernel only where no offsets take its place', () => {
  const keys = settingsOf(withPreset(defaultProject(), 'tdnn')).map(({ key }) => key);
  expect(keys.filter((key) => key.endsWith('.kernel'))).toEqual(['graph.convolution.kernel']);
});

describe('the weights of copies', () => {
  const project = withPreset(defaultProject(), 'tdnn', [16, 16, 16]);
  const run = runWith([1], { project, shape: SHAPE, dataIdentity: 7 });
  const edited = (...changes) =>
    changes.reduce((before, change) => {
      const parts = partsOf(before.graph);
      const result = change(parts);
      return { ...before, graph: graphOf(result), lineage: lineageAfter(before, parts, result) };
    }, project);
  /** For each copy of a layer, the parameter of the run that its weights come from. */
  function sourcesOf(id, now) {
    const runs = { record: run, runs: [run], choice: { run: run.id, goOn: true } };
    const { sources } = startOf(now, runs, { shape: SHAPE, identity: 7 });
    const { layers, copies } = analyseShown(now.graph, SHAPE);
    return copies.get(id).map((copy) => sources.get(layers.get(copy).parameters[0].id));
  }
  const trained = ['tdnnf0_wide_ltp', 'tdnnf0_wide__2_ltp', 'tdnnf0_wide__3_ltp'];

  it('stay through a change of the count, of names, and of the repeats around them', () => {
    expect(sourcesOf('tdnnf0_wide', edited(option('tdnnf0', { repeat: 2 })))).toEqual(trained.slice(0, 2));
    expect(sourcesOf('tdnnf0_wide', edited(option('tdnnf0', { repeat: 4 })))).toEqual([
      ...trained,
      undefined,
    ]);
    const renamed = edited(
      (parts) => rename(parts, 'tdnnf0_wide', 'w'),
      (parts) => rename(parts, 'tdnnf0', 'b'),
    );
    expect(sourcesOf('w', renamed)).toEqual(trained);
    const twice = edited((parts) => group(parts, ['tdnnf0']).parts, option('group0', { repeat: 2 }));
    expect(sourcesOf('tdnnf0_wide', twice)).toEqual([...trained, undefined, undefined, undefined]);
  });

  it('go to no new block of the same name', () => {
    const again = edited(
      (parts) => remove(parts, ['tdnnf0']),
      (parts) => addBlock(parts, 'tdnnf', after(parts, 'norm'), 16).parts,
      option('tdnnf0', { repeat: 2 }),
    );
    expect(sourcesOf('tdnnf0_wide', again)).toEqual([undefined, undefined]);
  });

  it('are compared by the options within their block', () => {
    const other = {
      ...run,
      project: edited(option('tdnnf0_dropout', { rate: 0.5 }), option('tdnnf0', { repeat: 2 })),
    };
    expect(differences([run, other]).map(({ title, values }) => [title, values[1]])).toEqual([
      ['tdnnf0: Repeat', '2'],
      ['tdnnf0_dropout: Rate', '0.5'],
    ]);
  });
});
