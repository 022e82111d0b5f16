/** As in Kaldi, a logarithm is never taken of less than this. */
export const LEAST_POSTERIOR = 1e-20;
/** A class with a smaller share of the frames was never learnt. Kaldi's huge log-prior keeps it from being chosen. */
const LEAST_SHARE = 1e-10;
const DISABLING = 1.8446743e19;

/** What is subtracted from log posteriors to give log-likelihoods, for a network with `width` outputs. */
export function logPriors(counts: Float32Array, width: number): Float32Array {
  const total = counts.reduce((sum, count) => sum + count, 0);
  return new Float32Array(width).map((_, i) => {
    const share = (counts[i] ?? 0) / total;
    return share < LEAST_SHARE ? DISABLING : Math.log(share);
  });
}
