import { z } from 'zod';

export const scheduleSchema = z.strictObject({
  epochs: z.int().min(1).max(100_000).default(20).meta({
    title: 'Epochs',
    description: 'The most passes over the training set.',
  }),
  startHalving: z.number().min(0).default(0.01).meta({
    title: 'Start halving below',
    description:
      'Once an epoch lowers the cv cross entropy by less than this share, every epoch cuts the rate.',
  }),
  stopBelow: z.number().min(0).default(0.001).meta({
    title: 'Stop below',
    description: 'While halving, an epoch that lowers it by less than this share is the last.',
  }),
  factor: z.number().gt(0).max(1).default(0.5).meta({
    title: 'Halving factor',
    description: 'What each cut multiplies the rate by.',
  }),
});
export type Schedule = z.infer<typeof scheduleSchema>;

/** Where a run stands between two epochs. */
export interface ScheduleState {
  /** Epochs done. */
  readonly epoch: number;
  /** What the learning rate is multiplied by. */
  readonly scale: number;
  readonly bestLoss: number;
  readonly halving: boolean;
  /** Whether the last epoch's weights are kept. */
  readonly accepted: boolean;
  readonly finished: boolean;
}

export const SCHEDULE_START: ScheduleState = {
  epoch: 0,
  scale: 1,
  bestLoss: Infinity,
  halving: false,
  accepted: true,
  finished: false,
};

/** Halving with rollback: judges an epoch by its validation loss. */
export function afterEpoch(schedule: Schedule, state: ScheduleState, loss: number): ScheduleState {
  const gain = loss === state.bestLoss ? 0 : 1 - loss / state.bestLoss;
  const halving = state.halving || gain < schedule.startHalving;
  const epoch = state.epoch + 1;
  return {
    epoch,
    scale: halving ? state.scale * schedule.factor : state.scale,
    bestLoss: Math.min(loss, state.bestLoss),
    halving,
    accepted: gain > 0,
    finished: epoch >= schedule.epochs || (state.halving && gain < schedule.stopBelow),
  };
}
