import { NO_UPDATE, type StepParams } from '../backends/ops.ts';

/** Validation takes every frame, in order. */
export const IN_ORDER = { shuffleUtterances: false, shuffleFrames: false, dropLastBatch: false };

/** Gives the step parameters of the next step, which has this many frames. */
export type NextStep = (frames: number) => Omit<StepParams, 'frames' | 'cursor'>;

export const EVALUATION: NextStep = () => ({ ...NO_UPDATE, random: 0 });

/** The steps for up to `steps` batches of a fill of `count` examples, from `first` on. */
export function stepsOf(
  first: number,
  count: number,
  steps: number,
  batchSize: number,
  next: NextStep,
): StepParams[] {
  const length = Math.min(steps, Math.ceil((count - first) / batchSize));
  return Array.from({ length }, (_, i) => {
    const cursor = first + i * batchSize;
    const frames = Math.min(batchSize, count - cursor);
    return { ...next(frames), cursor, frames };
  });
}

/** Keeps a failure from counting as unhandled in the time before the promise is awaited. */
export function awaitedLater<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
