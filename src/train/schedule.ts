import { z } from 'zod';
import type { Dataset } from '../data/types.ts';
import { type Unit, unitOf } from './needs.ts';
import type { Project } from './project.ts';

const forHalving = { when: { kind: ['halving'] } };

export const scheduleSchema = z.strictObject({
  kind: z.enum(['cosine', 'halving', 'nerv']).default('halving').meta({
    title: 'Schedule',
    description:
      "Warm-up then cosine decay; halving, which rolls back a worse epoch; or that of NERV's trainer.",
  }),
  epochs: z
    .union([z.int().min(1).max(100_000), z.literal('auto')])
    .default(20)
    .meta({
      title: 'Epochs',
      description:
        'The most passes over the training set, or "auto" for half as many on a corpus four times the size.',
    }),
  warmup: z
    .number()
    .min(0)
    .max(1)
    .default(0.05)
    .meta({
      title: 'Warm-up',
      description: 'The share of the run over which the rate rises to its peak.',
      when: { kind: ['cosine'] },
    }),
  average: z
    .int()
    .min(1)
    .max(1000)
    .default(1)
    .meta({
      title: 'Epochs to average',
      description: 'The final model is the mean of the weights at the ends of this many last epochs.',
      when: { kind: ['cosine'] },
    }),
  finish: z.number().min(0).max(0.5).default(0).meta({
    title: 'Finish on all the data',
    description:
      'If a small cv set was split off, train on it too in this share of the epochs, at the end. The cv figures stay those from before.',
  }),
  startHalving: z
    .number()
    .min(0)
    .default(0.01)
    .meta({
      title: 'Start halving below',
      description:
        'Once an epoch lowers the cv cross entropy by less than this share, every epoch cuts the rate.',
      ...forHalving,
    }),
  stopBelow: z
    .number()
    .min(0)
    .default(0.001)
    .meta({
      title: 'Stop below',
      description: 'While halving, an epoch that lowers it by less than this share is the last.',
      ...forHalving,
    }),
  factor: z
    .number()
    .gt(0)
    .max(1)
    .default(0.5)
    .meta({
      title: 'Halving factor',
      description: 'What each cut multiplies the rate by.',
      ...forHalving,
    }),
});
/** Once the data is known. */
export type Schedule = z.infer<typeof scheduleSchema> & { readonly epochs: number };

/** The epochs that "auto" gives an hour of training data. Spelling takes longer to learn than classes do. */
const EPOCHS_FOR_AN_HOUR = { tokens: 90, utterances: 36, frames: 16 } satisfies Record<Unit, number>;
const MOST_AUTO_EPOCHS = 600;

export type ScheduledProject = Project & { readonly schedule: Schedule };

export function withEpochs(project: Project, { report }: Dataset): ScheduledProject {
  const { schedule, graph } = project;
  const auto = Math.min(
    MOST_AUTO_EPOCHS,
    Math.ceil(EPOCHS_FOR_AN_HOUR[unitOf(graph)] / Math.sqrt(report.sets[0].hours)),
  );
  return {
    ...project,
    schedule: { ...schedule, epochs: schedule.epochs === 'auto' ? auto : schedule.epochs },
  };
}

/** The schedule of the epochs that are validated, and how many follow on all the data. */
export type Phases = Schedule & { readonly finishing: number };

export function phasesOf(schedule: Schedule, mayFinish: boolean): Phases {
  const finishing = mayFinish ? Math.floor(schedule.finish * schedule.epochs) : 0;
  return { ...schedule, epochs: schedule.epochs - finishing, finishing };
}

/** How a model did on the cv set, or without one on the training set. */
export interface Score {
  readonly crossEntropy: number;
  readonly accuracy: number;
  /** That of a sequence criterion, which then takes the place of the cross entropy. Higher is better. */
  readonly objective?: number;
}

/** Where a run stands between two epochs. */
export interface ScheduleState {
  /** Epochs done. */
  readonly epoch: number;
  /** The product of the cuts so far. */
  readonly scale: number;
  /** The best of each figure so far. */
  readonly best?: Score;
  readonly halving: boolean;
  /** Whether the last epoch's weights are kept. */
  readonly accepted: boolean;
  readonly finished: boolean;
  /** Set once the run has gone on to all the data: the epochs that came before. */
  readonly heldOutEpochs?: number;
}

/** Finishing on all the data is a run of its own, which peaks at this share of the rate. */
const FINISHING = { peak: 0.8, warmup: 0.1 };

/** `score` is that of the starting weights, if it was measured. */
export function scheduleStart(score?: Score): ScheduleState {
  return { epoch: 0, scale: 1, best: score, halving: false, accepted: true, finished: false };
}

/** What the learning rate is multiplied by, at a point from 0 to 1 of the next epoch. */
export function rateScale(schedule: Phases, state: ScheduleState, fraction: number): number {
  const { kind, epochs, warmup } = schedule;
  const at = state.epoch + Math.min(fraction, 1);
  if (state.heldOutEpochs !== undefined)
    return FINISHING.peak * cosineAt((at - state.heldOutEpochs) / schedule.finishing, FINISHING.warmup);
  return kind === 'cosine' ? cosineAt(at / epochs, warmup) : state.scale;
}

function cosineAt(at: number, warmup: number): number {
  return at <= warmup ? at / warmup : (1 + Math.cos((Math.PI * (at - warmup)) / (1 - warmup))) / 2;
}

type Decision = Pick<ScheduleState, 'halving' | 'accepted' | 'finished'> & { factor: number };
type Rule = (schedule: Schedule, state: ScheduleState, score: Score) => Decision;

/** The constants of NERV's asr_trainer. Gains are in accuracy. */
const NERV = { startGain: 0.005, stopGain: 0.001, firstHalvingEpoch: 5, factor: 0.6 };

const RULES: Record<Schedule['kind'], Rule> = {
  cosine: () => ({ halving: false, accepted: true, finished: false, factor: 1 }),
  halving({ startHalving, stopBelow, factor }, { best, halving }, score) {
    const gain = best ? relativeGain(best, score) || 0 : 1;
    return {
      halving: halving || gain < startHalving,
      accepted: gain > 0,
      finished: halving && gain < stopBelow,
      factor,
    };
  },
  nerv(_, { best, halving, epoch }, { accuracy }) {
    const gain = accuracy - (best?.accuracy ?? 0);
    const starts = gain < NERV.startGain && epoch + 1 >= NERV.firstHalvingEpoch;
    return {
      halving: halving || starts,
      accepted: true,
      finished: halving && gain < NERV.stopGain,
      factor: NERV.factor,
    };
  },
};

function relativeGain(best: Score, { crossEntropy, objective }: Score): number {
  if (objective === undefined || best.objective === undefined) return 1 - crossEntropy / best.crossEntropy;
  return (objective - best.objective) / Math.abs(best.objective);
}

/** The epochs on all the data are not validated, and so are always kept. */
export function afterEpoch(schedule: Phases, state: ScheduleState, score: Score): ScheduleState {
  const epoch = state.epoch + 1;
  if (state.heldOutEpochs !== undefined)
    return {
      ...state,
      epoch,
      accepted: true,
      finished: epoch >= state.heldOutEpochs + schedule.finishing,
    };
  const { halving, accepted, finished, factor } = RULES[schedule.kind](schedule, state, score);
  const { best = score } = state;
  const isOver = finished || epoch >= schedule.epochs;
  return {
    epoch,
    scale: halving ? state.scale * factor : state.scale,
    best: {
      crossEntropy: Math.min(best.crossEntropy, score.crossEntropy),
      accuracy: Math.max(best.accuracy, score.accuracy),
      ...(score.objective !== undefined && {
        objective: Math.max(best.objective ?? -Infinity, score.objective),
      }),
    },
    halving,
    accepted,
    finished: isOver && !schedule.finishing,
    ...(isOver && schedule.finishing > 0 && { heldOutEpochs: epoch }),
  };
}
