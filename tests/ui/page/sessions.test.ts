// Random sessions on the page, against a plain account of which layer is which and which run is current.
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { MemoryFile } from './browser.ts';
import { downloads, firstVisit, reload, settled, until } from './visit.ts';
import { memorySource } from '../../../src/base/bytes.ts';
import { readModel } from '../../../src/exchange/nerv-model.ts';
import { analyse } from '../../../src/network/analyse.ts';
import { stackGraph } from '../../../src/train/presets.ts';
import { Trainer } from '../../../src/train/trainer.ts';
import { useCheck } from '../../../src/ui/check/store.ts';
import { pickedItems } from '../../../src/ui/data/gather.ts';
import { useIntake } from '../../../src/ui/data/intake.ts';
import { useOpening } from '../../../src/ui/data/opening.ts';
import { addItems, removeSources } from '../../../src/ui/data/sources.ts';
import { exportFile } from '../../../src/ui/export/store.ts';
import { commit, edit, redo, undo, useHistory } from '../../../src/ui/graph/history.ts';
import { add, connect, duplicate, group, remove, withOptions } from '../../../src/ui/graph/model/edits.ts';
import { parameterIds, rename, sharersOf, tie } from '../../../src/ui/graph/model/names.ts';
import { partsOf, readersOf } from '../../../src/ui/graph/model/parts.ts';
import { useProject } from '../../../src/ui/project/store.ts';
import { score, useResults, weightsKey } from '../../../src/ui/results/store.ts';
import { chooseStart, reset, resumeRun, step, stop, train } from '../../../src/ui/run/actions.ts';
import { startOf } from '../../../src/ui/run/start.ts';
import { useRun } from '../../../src/ui/run/store.ts';
import { chooseRun } from '../../../src/ui/runs/actions.ts';
import { useNotice } from '../../../src/ui/shell/notices.ts';

const SESSIONS = Number(process.env.NERV_TEST_SESSIONS ?? 200);
const NAMES = ['first', 'affine0', 'affine1', 'affine2', 'affine5'];

const project = () => useProject.getState();
const affines = (graph = project().graph) => partsOf(graph).filter(({ type }) => type === 'affine');
const hidden = () => affines().filter(({ options }) => options.width !== 'classes');
const pick = (list, n) => list[n % list.length];
const smallGraph = () =>
  stackGraph([4, 4, 4], ['main'], { activation: 'tanh', splice: { left: 0, right: 0 } });
const withoutDrops = (whole) => ({ ...whole, name: 0, data: 0, frontEnd: 0 });

/** The trainer of the last run, and the weights that it was given. */
const seen = {};
for (const method of ['prepare', 'resume']) {
  const real = Trainer[method];
  vi.spyOn(Trainer, method).mockImplementation(async (...values) => {
    const trainer = await real(...values);
    Object.assign(seen, { trainer, start: trainer.accepted });
    return trainer;
  });
}

/** What a person would hold to be true. It knows nothing of parameter ids or lineages. */
class Account {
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

function newLayers(graph = project().graph) {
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

/** Changes a hidden layer, if there is one. */
const onLayer = (change, account) => (it, n, m) => {
  const part = pick(hidden(), n);
  if (!part) return undefined;
  const named = (parts) => parts.find(({ id }) => id === part.id);
  return it.edits(
    () => edit((parts) => change(parts, named(parts), m)),
    account && ((layers) => account(layers, part, m, it)),
  );
};
const freeName = (m) =>
  pick(
    [
      ...NAMES.filter((name) => !affines().some(({ id }) => id === name)),
      `layer${m}x${useHistory.getState().past.length}`,
    ],
    m,
  );
const siteAfter = (parts, { id, owner }) => ({ owner, source: id, readers: readersOf(parts, id) });

async function stepAndStop(steps) {
  for (let done = 1; done <= steps; done++) {
    const before = useRun.getState().record;
    step();
    await until(() => {
      const { record, phase } = useRun.getState();
      return phase === 'idle' || ((record.id !== before?.id || done > 1) && record.latest?.step === done);
    });
    if (useRun.getState().phase === 'idle') return;
  }
  stop();
}

const ACTIONS = {
  add: onLayer((parts, part) => add(parts, 'affine', siteAfter(parts, part), { width: 4 })),
  remove: onLayer((parts, { id }) => remove(parts, [id])),
  // The copy takes the original's place.
  duplicate: onLayer((parts, { id }) => {
    const { parts: grown, ids } = duplicate(parts, [id]);
    return remove(connect(grown, ids[0], readersOf(parts, id)), [id]);
  }),
  rename(it, n, m) {
    const name = freeName(m);
    return onLayer(
      (parts, { id }) => rename(parts, id, name),
      (layers, { id }) => layers.set(name, layers.get(id)),
    )(it, n, m);
  },
  group: onLayer((parts, { id }) => group(parts, [id])),
  widen: onLayer((parts, { id, options }, m) => withOptions(parts, id, { ...options, width: m % 3 ? 4 : 5 })),
  freeze: onLayer((parts, { id, options }) =>
    withOptions(parts, id, { ...options, frozen: !options.frozen }),
  ),
  tie(it, n, m) {
    const [part, other] = [pick(hidden().slice(1), n), pick(hidden().slice(1), m)];
    if (part?.id === other?.id || sharersOf(affines(), part).some(({ id }) => id === other.id))
      return undefined;
    const tied = (layers) => layers.set(part.id, { ...layers.get(part.id), tiedAt: ++it.clock });
    return it.edits(() => edit((parts) => tie(parts, part, other)), tied);
  },
  untie(it, n) {
    const part = pick(
      affines().filter((each) => sharersOf(affines(), each).length > 0),
      n,
    );
    return part && it.edits(() => edit((parts) => tie(parts, part)));
  },
  preset: (it) =>
    it.edits(
      () => commit({ graph: smallGraph() }),
      () => newLayers(),
    ),
  setting: (it, n) =>
    it.edits(() => commit({ update: { ...project().update, learningRate: (1 + (n % 5)) / 100 } })),
  undo: (it) => it.travels(it.past, it.future, undo),
  redo: (it) => it.travels(it.future, it.past, redo),

  train: (it) => it.trains(train),
  async stop(it, n) {
    const runs = it.runs.size;
    await it.trains(() => stepAndStop(1 + (n % 2)));
    if (it.runs.size > runs) it.runs.get(it.current).steps = 1 + (n % 2);
  },
  async resume(it) {
    const { record } = useRun.getState();
    if (record?.outcome !== 'stopped') return;
    await resumeRun(record);
    expect(useNotice.getState().message).toBeUndefined();
    it.noteRun(record.id, await seen.trainer.model(), it.runs.get(record.id));
  },
  choose(it, n) {
    if (it.current) chooseStart((it.goOn = n % 3 > 0));
  },
  reset(it) {
    reset();
    it.makeCurrent(undefined);
  },
  async use(it, n) {
    const record = pick(useRun.getState().runs, n);
    if (!record) return;
    await it.edits(
      () => (chooseRun(record), 'switches'),
      () => it.runs.get(record.id).layers,
    );
    it.makeCurrent(record.id, true);
  },
  async import(it, n, m) {
    const { file, model } = pick([...it.runs.values()], n) ?? {};
    if (!file) return;
    const known = useRun.getState().runs.length;
    const layers = newLayers(model.graph);
    await it.edits(
      async () => {
        await addItems(pickedItems([new MemoryFile(file, 'model.nerv')]));
        await until(() => useRun.getState().runs.length > known || useOpening.getState().problem);
        return 'switches';
      },
      () => layers,
    );
    const run = it.noteRun(useRun.getState().runs.at(-1).id, { ...model }, { layers });
    run.opened = run;
    it.makeCurrent(run.id, true);
    if (m % 2) removeSources(useIntake.getState().sources);
  },
  async reload(it) {
    const before = project();
    await reload();
    expect(project()).toEqual(before);
    // Picked files are not kept, and the models that came from them do without.
    if (useIntake.getState().sources.length > 0) removeSources(useIntake.getState().sources);
    await settled();
    Object.assign(it, { past: [], future: [], lastLook: undefined, first: project() });
  },
};

const OFTEN = {
  train: 5,
  freeze: 2,
  undo: 2,
  tie: 3,
  untie: 3,
  use: 2,
  choose: 2,
  import: 2,
  remove: 2,
  add: 2,
};
const tally = { kept: 0, fresh: 0, refused: 0, looks: 0 };

test('layers keep their own weights, Export and Results are of the current run, and Undo leads back to the start', async () => {
  const name = fc.constantFrom(...Object.keys(ACTIONS).flatMap((key) => Array(OFTEN[key] ?? 1).fill(key)));
  const sessions = fc.array(fc.tuple(name, fc.nat(11), fc.nat(11)), { maxLength: 20, size: 'max' });
  const property = fc.asyncProperty(sessions, async (actions) => {
    await firstVisit();
    const { schedule, batching } = project();
    commit({
      graph: smallGraph(),
      schedule: { ...schedule, epochs: 1 },
      batching: { ...batching, batchSize: 8 },
    });
    useHistory.setState({ past: [] });
    const account = Object.assign(new Account(), { first: project() });
    for (const [action, n, m] of [['train'], ...actions, ['train']]) {
      await ACTIONS[action](account, n, m);
      await settled();
      await account.agrees();
    }
    while (useHistory.getState().past.length > 0) undo();
    await settled();
    expect(withoutDrops(project())).toEqual(withoutDrops(account.first));
  });
  await fc.assert(property, { seed: 13, numRuns: SESSIONS });
  for (const count of Object.values(tally)) expect(count).toBeGreaterThan(0);
});
