// What a run trains and validates on: shuffled frames or chunks, or whole utterances with their lattices.
import { UserError } from '../base/errors.ts';
import type { Corpus, Dataset } from '../data/types.ts';
import type { Engine, NextStep, PassName } from '../engine/engine.ts';
import { IN_ORDER, readingOf } from '../engine/reading.ts';
import type { Results } from '../engine/totals.ts';
import { CLASS_COUNTS } from '../inference/model.ts';
import { logPriors } from '../inference/output.ts';
import type { Network } from '../network/analyse.ts';
import type { Parameters } from '../network/initialise.ts';
import { enoughFor, type Capacity } from '../network/tensor-pool.ts';
import type { RunControl } from './control.ts';
import { describeCriterion } from './criterion.ts';
import { runPass, runUtterancePass } from './pass.ts';
import type { Project } from './project.ts';
import { runSequencePass } from './sequence/pass.ts';
import { checkPriors } from './sequence/priors.ts';
import type { StepCounter } from './step-counter.ts';

/** A cv set of so few utterances or speakers was split off a small corpus, which can hardly spare it. */
const FEW = { utterances: 50, speakers: 2 };
/** A model keeps a verdict on each held-out clip. */
const MOST_HELD_OUT = 5000;

export interface Feed {
  readonly capacity: Capacity;
  /** Frames in one pass. */
  readonly examples: number;
  /** The first `skipped` frames, which are whole steps, are left out. */
  pass(
    engine: Engine,
    epoch: number,
    next: NextStep,
    control: RunControl,
    skipped: number,
  ): AsyncGenerator<Results, void>;
}

/** Takes the training pass elsewhere. Each time that it yields, the engine holds the outcome of every step begun. */
export interface Team {
  readonly jobs: number;
  pass(
    engine: Engine,
    epoch: number,
    counter: StepCounter,
    control: RunControl,
  ): AsyncGenerator<Results, void>;
}

export interface Feeds {
  readonly train: Feed;
  readonly cv?: Feed;
  /** Both together, if the run is to finish on them. */
  readonly whole?: Feed;
  /** Enough for all. */
  readonly capacity: Capacity;
  /** The priors that belong with the trained weights. */
  readonly classCounts: Float32Array;
}

export function feedsOf(project: Project, dataset: Dataset, network: Network, given?: Parameters): Feeds {
  const { batching, criterion, seed, schedule, augmentation, frontEnd } = project;
  const { lattices } = describeCriterion(criterion);
  const scoresUtterances =
    hasOneLabelEach(dataset) &&
    network.some(({ definition }) => definition.criterion?.metrics.includes('accuracy'));
  // Half a frame more, as analyze-counts gives, keeps a class that never came up within a decoder's reach.
  const counted = Float32Array.from(dataset.report.sets[0].histogram, (frames) => frames + 0.5);
  const stated = dataset.classCounts ?? (lattices ? given?.get(CLASS_COUNTS)?.data : undefined);
  const classCounts = stated ?? counted;

  const feedOf = (corpus: Corpus, pass: PassName): Feed => {
    const reading =
      pass === 'train'
        ? { ...readingOf(network, batching), augmentation }
        : { ...readingOf(network), ...IN_ORDER };
    const options = { ...batching, ...reading, seed };
    if (!lattices) {
      const buffer = corpus.buffer(options);
      return {
        capacity: buffer.capacity,
        examples: buffer.examples,
        pass: (engine, epoch, next, control, skipped) =>
          pass === 'evaluate' && scoresUtterances
            ? runUtterancePass(
                engine,
                buffer.fills(epoch),
                control,
                (frontEnd.audio?.frameShift ?? frontEnd.framePeriod ?? 10) / 1000,
              )
            : runPass(engine, pass, buffer.fills(epoch), next, control, skipped),
      };
    }
    const buffer = corpus.sequences({ ...options, maxLength: criterion.maxLength });
    const scoring = { criterion, logPriors: logPriors(classCounts, dataset.classes.count) };
    return {
      capacity: buffer.capacity,
      examples: buffer.examples,
      pass: (engine, epoch, next, control, skipped) =>
        runSequencePass(engine, pass, buffer.steps(epoch), next, control, scoring, skipped),
    };
  };

  if (lattices) checkPriors(dataset, stated);
  const [train, cv] = [feedOf(dataset.train, 'train'), dataset.cv && feedOf(dataset.cv, 'evaluate')];
  if (train.examples === 0) {
    throw new UserError('The training set does not fill one batch. Lower the batch size, or add data.');
  }
  const finishes = schedule.finish > 0 && dataset.whole && isCvWorthTrainingOn(dataset);
  const whole = finishes ? feedOf(dataset.whole, 'train') : undefined;
  const capacity = enoughFor(enoughFor(train.capacity, cv?.capacity), whole?.capacity);
  return { train, cv, whole, capacity, classCounts };
}

function hasOneLabelEach({ train, cv }: Dataset): boolean {
  return train.oneLabelEach && cv?.oneLabelEach === true;
}

/** Whether the model would be the worse for never learning from the cv set that was split off. */
function isCvWorthTrainingOn({ cv, report: { split } }: Dataset): boolean {
  const hasVoices = split!.by === 'speaker' && split!.heldOut.length <= FEW.speakers;
  return cv!.utterances <= (hasVoices ? MOST_HELD_OUT : FEW.utterances);
}
