import { beforeEach, expect, test } from 'vitest';
import { firstVisit, reload, settled } from './visit.ts';
import { withPreset } from '../../../src/train/presets.ts';
import { useCheck } from '../../../src/ui/check/store.ts';
import { changeFile, returnToDemo } from '../../../src/ui/data/roles.ts';
import { commit, undo } from '../../../src/ui/graph/history.ts';
import { useJob } from '../../../src/ui/project/job.ts';
import { useProject } from '../../../src/ui/project/store.ts';
import { chooseStart, train } from '../../../src/ui/run/actions.ts';
import { useRun } from '../../../src/ui/run/store.ts';
import { startFrom } from '../../../src/ui/runs/actions.ts';
import { deleteRun, loadModel } from '../../../src/worker/runs/saved.ts';
import { demo } from './browser.ts';

beforeEach(async () => {
  await firstVisit();
  const { graph, schedule } = withPreset(useProject.getState(), 'quick', [4]);
  commit({ graph, schedule: { ...schedule, epochs: 1 } });
});

test('a reload before a run is stored finds the run before it, and the choice that was made', async () => {
  await train();
  chooseStart(false);
  await train();
  await settled();
  const [first, second] = useRun.getState().runs;
  await deleteRun(second.id);
  await reload();
  expect(useRun.getState()).toMatchObject({
    record: { id: first.id },
    choice: { run: first.id, goOn: false },
  });
});

test('Start from this run takes up its augmentation with its other settings', async () => {
  await train();
  await settled();
  const { augmentation, update } = useProject.getState();
  const other = withPreset(useProject.getState(), 'recogniser');
  commit({ augmentation: other.augmentation, update: other.update });
  startFrom(useRun.getState().record);
  expect(other.augmentation).not.toEqual(augmentation);
  expect(useProject.getState()).toMatchObject({ augmentation, update });
});

test('the check’s figures hold still for a changed setting, and go with their files', async () => {
  const { frontEnd } = useProject.getState();
  commit({ frontEnd: { ...frontEnd, deltas: 1 } });
  await Promise.resolve();
  expect(useCheck.getState()).toMatchObject({ status: { kind: 'busy' }, result: { shape: { classes: 3 } } });
  await settled();
  useJob.setState({ picked: 'transcripts' });
  returnToDemo();
  await Promise.resolve();
  expect(useCheck.getState()).toMatchObject({ status: { kind: 'busy' }, result: undefined });
  await settled();
});

test('Undo of a setting of the data leaves alone the files that were changed since', () => {
  const { data } = useProject.getState();
  commit({
    data: { ...data, selection: { ...data.selection, useFrameWeights: !data.selection.useFrameWeights } },
  });
  changeFile(2, { role: 'ignored' });
  const { files } = useProject.getState().data;
  undo();
  expect(useProject.getState().data).toEqual({ ...data, files });
  expect(files).not.toEqual(data.files);
});

test('an output layer that goes on with its classes in another order keeps each one’s weights', async ({
  onTestFinished,
}) => {
  await train();
  await settled();
  const scoresByName = async () => {
    const { classes, parameters } = await loadModel(useRun.getState().record.id, 'model');
    return Object.fromEntries(classes.names.map((name, i) => [name, parameters.get('affine1_bp').data[i]]));
  };
  const before = await scoresByName();
  const names = demo['phones.txt'];
  onTestFinished(() => void (demo['phones.txt'] = names));
  demo['phones.txt'] = 'b 0\na 1\nc 2\n';
  await reload();
  commit({ update: { ...useProject.getState().update, learningRate: 0 } });
  chooseStart(true);
  await train();
  await settled();
  expect(Object.keys(await scoresByName())).toEqual(['b', 'a', 'c']);
  expect(await scoresByName()).toEqual(before);
});
