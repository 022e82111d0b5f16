import { shared } from '../support/shared.ts';

export const nerv = (name) => shared('data/nerv', name);

/** How the function-style recipes were run for the reference files. */
export const ONE_PASS = [
  'batching.batchSize=64',
  'batching.bufferSize=500',
  'batching.shuffleFrames=false',
  'schedule.epochs=1',
];
