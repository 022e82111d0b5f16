// Random sessions on the page, against a plain account of which layer is which and which run is current.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MemoryFile } from './browser.ts';
import { firstVisit, reload, settled, until } from './visit.ts';
import { stackGraph } from '../../../src/train/presets.ts';
import { pickedItems } from '../../../src/ui/data/gather.ts';
import { useIntake } from '../../../src/ui/data/intake.ts';
import { useOpening } from '../../../src/ui/data/opening.ts';
import { addItems, removeSources } from '../../../src/ui/data/sources.ts';
import { commit, edit, redo, undo, useHistory } from '../../../src/ui/graph/history.ts';
import { add, connect, duplicate, group, remove, withOptions } from '../../../src/ui/graph/model/edits.ts';
import { rename, sharersOf, tie } from '../../../src/ui/graph/model/names.ts';
import { chooseStart, reset, resumeRun, step, stop, train } from '../../../src/ui/run/actions.ts';
import { useRun } from '../../../src/ui/run/store.ts';
import { chooseRun } from '../../../src/ui/runs/actions.ts';
import { useNotice } from '../../../src/ui/shell/notices.ts';
import { Account, affines, newLayers, project, seen, tally, withoutDrops } from './account.ts';
import { readersOf } from '../graph-support.ts';

const SESSIONS = Number(process.env.NERV_TEST_SESSIONS ?? 200);
const NAMES = ['first', 'affine0', 'affine1', 'affine2', 'affine5'];

const hidden = () => affines().filter(({ options }) => options.width !== 'classes');
const pick = (list, n) => list[n % list.length];
const smallGraph = () =>
  stackGraph([4, 4, 4], ['main'], { activation: 'tanh', splice: { left: 0, right: 0 } });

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
      return phase === 'idle' || ((record?.id !== before?.id || done > 1) && record?.latest?.step === done);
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
}, 900_000);
