// N jobs take a run's steps side by side, which leaves 1/N as many steps one after another. A short run cannot spare
// them, so there the jobs split each batch instead.
import { isTemporal, type Network, parametersOf } from '../../network/analyse.ts';
import type { Project } from '../../train/project.ts';
import type { ScheduledProject } from '../../train/schedule.ts';

/** The steps that a job should take in a run. So many take a GPU seconds, whatever their size. */
const ENOUGH_STEPS = 10_000;
/** Below this a step is nearly all overhead. */
const LEAST_BATCH = 32;

/** The parts of a batch would not add up to it where they cannot be cut at any frame, or have moments of their own. */
export function maySplit(network: Network): boolean {
  return !isTemporal(network) && parametersOf(network).every(({ role }) => role !== 'state');
}

/** Into how many parts a batch is split: from 1, for a long run, to one for each job. */
export function splitFor(
  { batching: { batchSize }, schedule }: ScheduledProject,
  frames: number,
  jobs: number,
): number {
  const stepsOfJob = (frames * schedule.epochs) / (batchSize * jobs);
  return Math.max(
    1,
    Math.min(Math.ceil(ENOUGH_STEPS / stepsOfJob), jobs, Math.floor(batchSize / LEAST_BATCH)),
  );
}

/** The project as the jobs follow it. Under SGD, the mean of the parts' steps is the step on the whole batch. */
export function withSplitBatch<Own extends Project>(project: Own, split: number): Own {
  const { batching, update } = project;
  const batchSize = Math.ceil(batching.batchSize / split);
  // These rules add up a batch's gradients, where the others take their mean.
  const adds = update.rule === 'kaldi' || update.rule === 'tnet';
  const learningRate = update.learningRate * (adds ? batching.batchSize / batchSize : 1);
  return { ...project, batching: { ...batching, batchSize }, update: { ...update, learningRate } };
}

/** How many times further one process would go over a round's frames than the jobs' average does. */
export function shortfallOf({ update }: Project, jobs: number, split: number): number {
  // AdamW divides by the size of the gradient, which is mostly noise, and so √split times larger on a part.
  return (jobs / split) * (update.rule === 'adamw' ? Math.sqrt(split) : 1);
}
