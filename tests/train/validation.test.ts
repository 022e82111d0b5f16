import { beforeAll, describe, expect, it } from 'vitest';
import { memorySource } from '../../src/base/bytes.ts';
import { sum } from '../../src/base/lists.ts';
import { openDataset } from '../../src/data/dataset.ts';
import { dataSchema, withDataFiles } from '../../src/data/config.ts';
import { readModel, writeModel } from '../../src/exchange/nerv-model.ts';
import { evaluate } from '../../src/inference/evaluate.ts';
import { resultsOf } from '../../src/inference/results.ts';
import { newestCheckpoint } from '../../src/train/checkpoint.ts';
import { RunControl } from '../../src/train/control.ts';
import { fineTuningProject } from '../../src/train/fine-tuning.ts';
import { withPreset } from '../../src/train/presets.ts';
import { checkSameRun, withSplitOf } from '../../src/train/same-run.ts';
import { Trainer } from '../../src/train/trainer.ts';
import { filesOf, keysOf, memoryHost } from '../data/support.ts';
import { noise, setOf, utterancesOf } from '../data/synthetic.ts';
import { suiteBackend } from '../exchange/support.ts';
import { memoryCheckpointing } from '../support/checkpointing.ts';

const backend = suiteBackend();

/** The class shows in a fifth of the frames. The rest are noise, so frame accuracy stays low. */
const words = (count, name = 'u') =>
  utterancesOf(count, (u) => ({
    key: `${name}${u}`,
    rows: noise(`${name}${u}`, 60).map(([x, y], t) => [x, y, t < 2 ? 6 * (u % 2) - 3 : 0]),
  }));

async function projectOn(sets, data = {}) {
  const made = await Promise.all(Object.entries(sets).map(([set, utterances]) => setOf(utterances, set)));
  const files = made.flatMap(({ roles }) => filesOf(roles));
  const host = memoryHost(Object.assign({}, ...made.map(({ contents }) => contents)));
  const base = withPreset({ data: dataSchema.parse({ files, ...data }) }, 'quick', [8]);
  const project = { ...base, schedule: { ...base.schedule, epochs: 8 } };
  return { project, host, dataset: await openDataset(project.data, project.frontEnd, host) };
}

async function trained({ project, dataset }, checkpointing?) {
  const trainer = await Trainer.prepare(project, dataset, backend());
  const epochs = [];
  await trainer.run(new RunControl(), (event) => event.kind === 'epoch' && epochs.push(event), checkpointing);
  return { model: await trainer.model(), last: epochs.at(-1) };
}

describe('with one label for each utterance', () => {
  let run, model, last;
  beforeAll(async () => {
    run = await projectOn({ train: words(100) }, { validation: { seed: 5, share: 0.2 } });
    ({ model, last } = await trained(run));
  });

  it('epochs, evaluation and results agree on utterance accuracy', async () => {
    const { utteranceAccuracy, frameAccuracy } = await evaluate(model, run.dataset.cv, backend());
    expect(last).toMatchObject({
      cvUtteranceAccuracy: utteranceAccuracy,
      cvAccuracy: frameAccuracy,
      cvSpeakers: 'unknown',
    });
    expect(utteranceAccuracy).toBeGreaterThan(frameAccuracy + 0.2);
    const { summary } = await resultsOf(model, run.dataset.cv, backend());
    expect(summary).toMatchObject({ unit: 'utterances', utteranceAccuracy, frameAccuracy, frames: 1200 });
    expect([sum([...summary.confusion.counts]), sum(summary.classes.map(({ right }) => right))]).toEqual([
      20,
      20 * utteranceAccuracy,
    ]);
  });

  it('a stored model, put back on its data, holds out the same utterances', async () => {
    const parts = [];
    await writeModel({ write: async (bytes) => void parts.push(Buffer.from(bytes)) }, model);
    const { data, frontEnd } = fineTuningProject(await readModel([memorySource('m', Buffer.concat(parts))]), [
      'm',
    ]);
    const again = await openDataset(withDataFiles(data, run.project.data.files), frontEnd, run.host);
    expect(keysOf(again.cv)).toEqual(keysOf(run.dataset.cv));
  });
});

it('with labels that change within an utterance, there is only frame accuracy', async () => {
  const { last } = await trained(
    await projectOn({ train: utterancesOf(20, () => ({ labels: [0, 0, 1, 1] })) }),
  );
  expect([typeof last.cvAccuracy, 'cvUtteranceAccuracy' in last]).toEqual(['number', false]);
});

describe('a checkpoint', () => {
  const sets = { train: words(20), cv: words(4, 'v') };
  const reversed = (set) => set.map((one) => ({ ...one, labels: 1 - one.labels }));
  let checkpoint;
  beforeAll(async () => {
    const checkpointing = memoryCheckpointing();
    await trained(await projectOn(sets), checkpointing);
    checkpoint = await newestCheckpoint(checkpointing.store);
  });
  const resume = async (change, data) => {
    const { project, dataset } = await projectOn({ ...sets, ...change }, data);
    checkSameRun(checkpoint, project, dataset);
  };

  it.each([
    ['the train labels', { train: reversed(sets.train) }],
    ['the cv labels', { cv: reversed(sets.cv) }],
    ['the cv features', { cv: words(4, 'w') }],
    ['the train features', { train: sets.train.map((one) => ({ ...one, rows: one.rows.toReversed() })) }],
    ['the train features', { train: sets.train.toReversed() }],
    ['the classes', { train: sets.train.map((one) => ({ ...one, labels: 2 * one.labels })) }],
    ['"data.selection.keepProportion"', {}, { selection: { keepProportion: 0.3 } }],
  ])('refuses a change in %s (%#)', async (what, change, data) => {
    await expect(resume(change, data)).rejects.toThrow(what);
  });

  it('accepts other keys, another test set and other limits of the check', async () => {
    const train = sets.train.map((one) => ({ ...one, key: `x${one.key}` }));
    await expect(
      resume({ train, test: words(2, 't') }, { check: { maxSkipped: 1 } }),
    ).resolves.toBeUndefined();
  });
});

it('the split of format 1 lasts as long as its features do', async () => {
  const { project } = await projectOn({ train: words(4) });
  const stored = {
    ...project,
    data: { ...project.data, validation: { ...project.data.validation, seed: 7, format1: true } },
  };
  expect(withSplitOf(stored, project)).toEqual(stored);
  const isKept = (roles) => withDataFiles(stored.data, filesOf(roles)).validation.format1;
  expect([isKept({ features: 'train.features', labels: 'new' }), isKept({ features: 'new' })]).toEqual([
    true,
    false,
  ]);
});
