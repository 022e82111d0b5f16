// In plain JavaScript the front end took twice the time of Kaldi's, and seven times with resampling.
import { Kernels } from '../../base/kernels.ts';

/** See assembly/front-end.ts. */
export type FrontEndKernels = Kernels<
  'shape' | 'transform' | 'power' | 'weigh' | 'logarithms' | 'resample' | 'filterRows'
>;

/** They are fetched only when there are recordings or deltas. */
export async function frontEndKernels(): Promise<FrontEndKernels> {
  return Kernels.create((await import('virtual:wasm-front-end')).default);
}
