// What a person would hold to be true of a session on the page, and the checks of the page against that.
import { expect, vi } from 'vitest';
import { downloads, settled } from './visit.ts';
import { memorySource } from '../../../src/base/bytes.ts';
import { readModel } from '../../../src/exchange/nerv-model.ts';
import { analyse } from '../../../src/network/analyse.ts';
import { Trainer } from '../../../src/train/trainer.ts';
import { useCheck } from '../../../src/ui/check/store.ts';
import { exportFile } from '../../../src/ui/export/store.ts';
import { useHistory } from '../../../src/ui/graph/history.ts';
import { parameterIds, sharersOf } from '../../../src/ui/graph/model/names.ts';
import { partsOf } from '../../../src/ui/graph/model/parts.ts';
import { useProject } from '../../../src/ui/project/store.ts';
import { score, useResults, weightsKey } from '../../../src/ui/results/store.ts';
import { startOf } from '../../../src/ui/run/start.ts';
import { useRun } from '../../../src/ui/run/store.ts';
import { useNotice } from '../../../src/ui/shell/notices.ts';

export const project = () => useProject.getState();
export const affines = (graph = project().graph) => partsOf(graph).filter(({ type }) => type === 'affine');
export const withoutDrops = (whole) => ({ ...whole, name: 0, data: 0, frontEnd: 0 });

/** How often each kind of case came up. */
export const tally = { kept: 0, fresh: 0, refused: 0, looks: 0 };

/** The trainer of the last run, and the weights that it was given. */
export const seen = {};
for (const method of ['prepare', 'resume']) {
  const real = Trainer[method];
  vi.spyOn(Trainer, method).mockImplementation(async (...values) => {
    const trainer = await real(...values);
    Object.assign(seen, { trainer, start: trainer.accepted });
    return trainer;
  });
}

/** What a person would hold to be true. It knows nothing of parameter ids or lineages. */
export class Account {
  /** By name: an object that stands for the layer, and when it was last tied to another. */
  layers;
  /** By id: its `layers`, each layer's weights, its model, and the opened model that it descends from. */
  runs = new Map();
  current;
  /** What the user last chose for the current run. */
  goOn;
  past = [];
  future = [];
  clock = 0;
  lastLook;

  constructor() {
    this.layers = newLayers();
  }

  /** Does something that may add a step to the history. `change` gives the layers after it. */
  async edits(act, change = (layers) => layers) {
    const before = { project: project(), layers: this.layers, current: this.current };
    const steps = useHistory.getState().past.length;
    const switches = (await act()) === 'switches';
    await settled();
    if (useHistory.getState().past.length === steps)
      return expect(withoutDrops(project())).toEqual(withoutDrops(before.project));
    this.past.push({ ...before, switches });
    this.future = [];
    const changed = change(new Map(this.layers));
    this.layers = new Map(affines().map(({ id }) => [id, changed.get(id) ?? { layer: {}, tiedAt: 0 }]));
  }

  async travels(from, to, act) {
    const back = from.pop();
    if (!back) return;
    to.push({ project: project(), layers: this.layers, current: this.current, switches: back.switches });
    act();
    await settled();
    expect(withoutDrops(project())).toEqual(withoutDrops(back.project));
    this.layers = back.layers;
    if (back.switches) this.makeCurrent(back.current, true);
  }

  makeCurrent(id, goOn) {
    [this.current, this.goOn] = [id, goOn];
  }

  /** The weights that a layer has in a run, if they fit it. Tied layers have those of the one that they were tied to. */
  weightsIn(run, part, { rows, cols }) {
    const sharers = [part, ...sharersOf(affines(), part)].map(({ id }) => this.layers.get(id));
    const { layer } = sharers.sort((a, b) => a.tiedAt - b.tiedAt)[0];
    const weights = run?.weights.get(layer);
    return weights?.rows === rows && weights.cols === cols ? weights : undefined;
  }

  async trains(act) {
    const { shape, identity } = useCheck.getState().result;
    const { layers, faults } = analyse(project().graph, shape);
    if (faults.length > 0) return;
    const start = startOf(project(), useRun.getState(), { shape, identity });
    const current = this.runs.get(this.current);
    const inherited = (run) =>
      affines().map((part) => this.weightsIn(run, part, layers.get(part.id).parameters[0]));
    expect(start.mayGoOn).toBe(inherited(current).some(Boolean));
    if (this.goOn !== undefined && start.mayGoOn) expect(start.goesOn).toBe(this.goOn);
    const declined = current?.opened === current && this.goOn === false;
    const opened =
      !declined && [...this.layers.values()].some(({ layer }) => current?.opened?.weights.has(layer))
        ? current.opened
        : undefined;
    const source = start.goesOn ? current : opened;
    expect(start.source?.id).toBe(start.source && source?.id);
    const expected = inherited(start.goesOn ? current : this.runs.get(start.source?.id));
    expect(affines().map(({ id }) => start.fates.get(id))).toEqual(
      expected.map((weights) => (weights ? 'kept' : 'fresh')),
    );
    if (opened && inherited(opened).some(Boolean)) expect(start.source).toBeDefined();

    await act();
    await settled();
    if (affines().some(({ options }, i) => options.frozen && !expected[i])) {
      tally.refused++;
      return expect(useNotice.getState().message).toContain('frozen, but would start from random weights');
    }
    expect(useNotice.getState().message).toBeUndefined();
    const trained = new Set(
      [...this.runs.values()].flatMap(({ weights }) =>
        Array.from(weights.values(), ({ data }) => String(data)),
      ),
    );
    const { id } = useRun.getState().runs.at(-1);
    const run = this.noteRun(id, await seen.trainer.model(), {
      layers: this.layers,
      opened: start.source && current.opened,
    });
    affines().forEach((part, i) => {
      const given = seen.start.get(parameterIds(part).ltp);
      if (expected[i]) expect(given).toEqual(expected[i]);
      else expect(trained.has(String(given.data))).toBe(false);
      if (part.options.frozen) expect(run.weights.get(this.layers.get(part.id).layer)).toEqual(expected[i]);
      tally[expected[i] ? 'kept' : 'fresh']++;
    });
    this.makeCurrent(id, undefined);
  }

  noteRun(id, model, { layers, opened }) {
    const weights = affines(model.graph).map((part) => [
      layers.get(part.id).layer,
      model.parameters.get(parameterIds(part).ltp),
    ]);
    const run = Object.assign(this.runs.get(id) ?? {}, {
      id,
      model,
      layers,
      opened,
      weights: new Map(weights),
    });
    this.runs.set(id, run);
    return run;
  }

  /** Looks at Export and at Results, which scores anew only when the page says that the weights are others. */
  async agrees() {
    const { record } = useRun.getState();
    expect(record?.id).toBe(this.current);
    const run = this.runs.get(this.current);
    if (!run || run.model === this.lastLook) return;
    this.lastLook = run.model;
    await exportFile({ ending: '.nerv' }, '');
    run.file = new Uint8Array(await downloads.pop().arrayBuffer());
    expect((await readModel([memorySource('export', run.file)])).parameters).toEqual(run.model.parameters);
    const about = weightsKey(useRun.getState());
    if (useResults.getState().about !== about) await score('cv', about);
    const { summary, weights, problem } = useResults.getState();
    expect(problem).toBeUndefined();
    expect(summary.crossEntropy).toBeCloseTo(crossEntropyOf(run.model), 4);
    expect(weights).toContain(
      record.outcome === 'stopped' ? `${record.name}, step ${run.steps}` : record.name,
    );
    tally.looks++;
  }
}

export function newLayers(graph = project().graph) {
  return new Map(affines(graph).map(({ id }, i) => [id, { layer: {}, tiedAt: i / 1000 }]));
}

const cv = await Promise.all(
  ['feats', 'phones'].map(async (name) =>
    (await fetch(new URL(`http://localhost/demo/cv/${name}.ark`))).text(),
  ),
);
const [FRAMES, LABELS] = [
  cv[0].match(/^[\d. ]+/gm).map((row) => row.trim().split(' ').map(Number)),
  cv[1].match(/ \d/g).map(Number),
];

/** Of the cv set, by plain loops. */
function crossEntropyOf({ graph, parameters }) {
  const chain = [...analyse(graph, useCheck.getState().result.shape).layers.values()];
  const losses = FRAMES.map((frame, t) => {
    const scores = chain.reduce((x, { layer, parameters: ids }) => {
      const [w, b] = ids.map(({ id }) => parameters.get(id).data);
      if (layer.type === 'affine')
        return Array.from(b, (bias, j) =>
          x.reduce((sum, value, i) => sum + value * w[i * b.length + j], bias),
        );
      const apply = { bias: (value, i) => value + w[i], window: (value, i) => value * w[i], tanh: Math.tanh }[
        layer.type
      ];
      return apply ? x.map(apply) : x;
    }, frame);
    return Math.log(scores.reduce((sum, value) => sum + Math.exp(value), 0)) - scores[LABELS[t]];
  });
  return losses.reduce((a, b) => a + b) / losses.length;
}
