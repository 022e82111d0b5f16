import type { Batching } from '../data/config.ts';
import type { Reading } from '../data/types.ts';
import { contextOf, isTemporal, reachOf, type Network } from '../network/analyse.ts';

/** Validation takes every frame, in order. */
export const IN_ORDER = { shuffleUtterances: false, shuffleFrames: false, dropLastBatch: false };

/** Outside training, an utterance of up to this many frames is taken whole, and a reach of up to this is given in full. */
const INFERENCE_CHUNK = 4096;
/** What a network gets on a side where it would look further. */
const INFERENCE_MARGIN = 512;

/** How a network needs its data. Without `training`, it is the same for validation, `evaluate` and `forward`. */
export function readingOf(network: Network, training?: Batching): Reading {
  const context = contextOf(network);
  if (!isTemporal(network)) return { context };
  const strides = network.map(({ span }) => span.stride);
  const whole =
    strides.includes(Infinity) || network.some(({ definition }) => definition.criterion?.wholeUtterances);
  const marginFor = (reach: number): number => {
    if (training) return Math.min(reach, training.chunkMargin);
    return reach <= INFERENCE_CHUNK ? reach : INFERENCE_MARGIN;
  };
  const { left, right } = reachOf(network);
  return {
    context,
    chunking: {
      length: whole ? Infinity : (training?.chunkLength ?? INFERENCE_CHUNK),
      margin: { left: marginFor(left), right: marginFor(right) },
      alignment: whole ? 1 : alignmentOf(network),
    },
  };
}

/** The least multiple of every finite stride. */
export function alignmentOf(network: Network): number {
  return network
    .map(({ span }) => span.stride)
    .filter(Number.isFinite)
    .reduce(leastCommonMultiple);
}

function leastCommonMultiple(a: number, b: number): number {
  let multiple = a;
  while (multiple % b !== 0) multiple += a;
  return multiple;
}
