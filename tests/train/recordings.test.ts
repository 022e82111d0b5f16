// Whole runs of the presets that learn from recordings.
import { describe, expect, it } from 'vitest';
import { range } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { newestCheckpoint } from '../../src/train/checkpoint.ts';
import { RunControl } from '../../src/train/control.ts';
import { fineTuningProject } from '../../src/train/fine-tuning.ts';
import { demandsOn, loadTrainer, openRunData } from '../../src/train/open-run.ts';
import { withPreset } from '../../src/train/presets.ts';
import { withEpochs } from '../../src/train/schedule.ts';
import { thresholdFor } from '../../src/train/threshold.ts';
import { memoryHost } from '../data/support.ts';
import { suiteBackend } from '../exchange/support.ts';
import { takesOf, tinyProject, transcribed } from '../support/chirps.ts';
import { worstDifference } from '../support/networks.ts';
import { memoryCheckpointing } from '../support/checkpointing.ts';

const backend = suiteBackend();
const random = new Random(1, 'sentences');
const sentencesOf = (words, count) =>
  range(count).map(() =>
    range(2)
      .map(() => words[random.below(words.length)])
      .join(' '),
  );
const host = memoryHost({
  ...transcribed('t', sentencesOf(['ab', 'ba', 'c', 'cab'], 30)),
  ...transcribed('more', sentencesOf(['ab', 'dc'], 6)),
  ...takesOf(['ab', 'ba', 'cd'], 10),
  ...takesOf(['ee', 'fa'], 4, 'others'),
});
const TRANSCRIBED = { features: 't', labels: 't.txt' };

async function train(project, origin = {}, stopWhen = () => false, keeper = undefined) {
  const dataset = await openRunData(project, origin, host);
  const trainer = await loadTrainer(project, origin, dataset, backend());
  const [control, epochs] = [new RunControl(), []];
  const hear = (event) => {
    if (event.kind === 'epoch') epochs.push(event);
    if (stopWhen(event)) control.stop();
  };
  await trainer.run(control, hear, keeper);
  return { model: await trainer.model(), epochs, dataset };
}

async function resumed(project, stopWhen) {
  const keeper = memoryCheckpointing();
  expect((await train(project, {}, stopWhen, keeper)).epochs.length).toBeLessThan(project.schedule.epochs);
  return train(project, { checkpoint: await newestCheckpoint(keeper.store) });
}

/** One epoch that moves no weight, from a model, on other data. */
function tunedOn(model, { data }) {
  const project = fineTuningProject(model, ['model']);
  const still = {
    ...project,
    data,
    update: { ...project.update, learningRate: 0 },
    schedule: { ...project.schedule, epochs: 1 },
  };
  return train(still, { parameters: model.parameters, ...demandsOn(still.graph, [model], false) });
}

const biasesOf = ({ parameters, classes }) =>
  Object.fromEntries(classes.names.map((name, i) => [name, parameters.get('affine1_bp').data[i]]));

describe('a recogniser', () => {
  it('learns to spell, resumes bit for bit, and takes new letters beside its own', async () => {
    const project = tinyProject('recogniser', TRANSCRIBED, {
      schedule: { epochs: 30 },
      augmentation: { timeMasks: 0.01, bandMasks: 0, padding: 5 },
    });
    const { model, epochs } = await train(project);
    expect(epochs[0].cvTokenErrorRate).toBeGreaterThan(0.4);
    expect(epochs.at(-1).cvTokenErrorRate).toBeLessThan(0.1);
    const again = await resumed(project, ({ kind, epoch }) => kind === 'validating' && epoch === 3);
    expect(worstDifference(again.model.parameters, model.parameters)).toBe(0);

    const tuned = await tunedOn(model, tinyProject('recogniser', { features: 'more', labels: 'more.txt' }));
    expect(biasesOf(tuned.model)).toEqual({ ...biasesOf(model), d: 0 });
    expect(tuned.model.vocabulary.words).toEqual(['ab', 'ba', 'c', 'cab', 'dc']);
    expect(tuned.dataset.report.findings).toContainEqual(
      expect.objectContaining({ kind: 'new-classes', cases: [{ key: 'd' }] }),
    );
  });

  it('is what transcripts are for', async () => {
    const project = withPreset(tinyProject('recogniser', TRANSCRIBED), 'tdnn');
    await expect(train(project)).rejects.toThrow('Use the preset "recogniser"');
  });
});

describe('a keyword detector', () => {
  const project = tinyProject('keywords', { features: 'words' }, { schedule: { epochs: 10, finish: 0.2 } });

  it('finishes on all the data, keeps the held-out figures apart, and resumes there bit for bit', async () => {
    const { model, epochs, dataset } = await train(project);
    expect(model.classes.names).toEqual(['_unknown_', 'ab', 'ba', 'cd']);
    expect(epochs.slice(7).map(({ onAllData, cvAccuracy }) => [onAllData, cvAccuracy === null])).toEqual([
      [undefined, false],
      [true, true],
      [true, true],
    ]);
    expect([model.finishedOnAll, model.heldOut.length, dataset.whole.utterances]).toEqual([
      true,
      dataset.cv.utterances,
      30,
    ]);
    expect(model.heldOut.filter(({ label, guess }) => label === guess).length / model.heldOut.length).toBe(
      epochs[7].cvUtteranceAccuracy,
    );
    const again = await resumed(project, ({ kind, epoch }) => kind === 'epoch' && epoch === 9);
    expect([worstDifference(again.model.parameters, model.parameters), again.model.threshold]).toEqual([
      0,
      model.threshold,
    ]);

    const tuned = await tunedOn(model, tinyProject('keywords', { features: 'others' }));
    expect(biasesOf(tuned.model)).toEqual({ _unknown_: biasesOf(model)._unknown_, ee: 0, fa: 0 });
  });

  it('never trains on a cv set that was given', async () => {
    const given = tinyProject('keywords', { features: 'words/ab', 'cv features': 'others' });
    const { model, epochs } = await train({ ...given, frontEnd: { ...given.frontEnd, labelFrom: 'folder' } });
    expect([model.finishedOnAll, epochs.length]).toEqual([undefined, 2]);
  });

  it('sets its threshold just under the scores of the held-out words', () => {
    const clips = (scores) => scores.map((score) => ({ label: 1, keyword: 1, score }));
    expect(thresholdFor(clips(range(100).map((i) => 0.6 + i / 250)))).toBe(0.64);
    expect(thresholdFor(clips([0.3, ...Array(19).fill(0.99)]))).toBe(0.951);
    expect([thresholdFor([]), thresholdFor(clips([0.2]))]).toEqual([0.5, 0.5]);
  });
});

it('gives a corpus four times the size half the epochs', () => {
  const project = withPreset(tinyProject('recogniser', TRANSCRIBED), 'recogniser');
  const epochsFor = (hours) => withEpochs(project, { report: { sets: [{ hours }] } }).schedule.epochs;
  expect(epochsFor(1)).toBe(2 * epochsFor(4));
});
