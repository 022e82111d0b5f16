// The fixed weights of the front end: window, mel bands and cosine transform.
import { UserError } from '../../base/errors.ts';
import type { ResolvedAudio } from './options.ts';

const WINDOWS: Record<ResolvedAudio['windowType'], (cosine: number) => number> = {
  povey: (cosine) => (0.5 - 0.5 * cosine) ** 0.85,
  hamming: (cosine) => 0.54 - 0.46 * cosine,
  hanning: (cosine) => 0.5 - 0.5 * cosine,
  rectangular: () => 1,
};

export function taper({ windowType }: ResolvedAudio, length: number): Float64Array {
  const shape = WINDOWS[windowType];
  return Float64Array.from({ length }, (_, i) => shape(Math.cos((2 * Math.PI * i) / (length - 1))));
}

export interface MelBand {
  readonly firstBin: number;
  readonly weights: Float64Array;
}

function mel(hertz: number): number {
  return 1127 * Math.log(1 + hertz / 700);
}

/** Triangles on the mel scale, over the `bins` bins below half the sample rate. */
export function melBands({ sampleRate, melBins, lowFreq, highFreq }: ResolvedAudio, bins: number): MelBand[] {
  const nyquist = sampleRate / 2;
  const top = highFreq > 0 ? highFreq : nyquist + highFreq;
  if (lowFreq >= top || top > nyquist) {
    throw new UserError(
      `The mel bands cannot run from ${lowFreq} to ${top} Hz at a sample rate of ${sampleRate} Hz. ` +
        `Set the lowest and highest frequency in rising order, up to ${nyquist}.`,
    );
  }
  const spacing = (mel(top) - mel(lowFreq)) / (melBins + 1);
  const mels = Float64Array.from({ length: bins }, (_, bin) => mel((bin * nyquist) / bins));
  return Array.from({ length: melBins }, (_, band) => {
    const centre = mel(lowFreq) + (band + 1) * spacing;
    const heights = mels.map((place) => 1 - Math.abs(place - centre) / spacing);
    const firstBin = heights.findIndex((height) => height > 0);
    if (firstBin >= 0) return { firstBin, weights: heights.filter((height) => height > 0) };
    throw new UserError(
      `${melBins} mel bands are too many: band ${band + 1} would be empty. Use fewer, or longer frames.`,
    );
  });
}

/** An orthonormal DCT with the lifter multiplied in: a row of `melBins` weights for each cepstrum. */
export function cepstralWeights({ cepstra, melBins, lifter }: ResolvedAudio): Float64Array {
  if (cepstra > melBins) {
    throw new UserError(`${cepstra} cepstra need at least as many mel bands, and there are ${melBins}.`);
  }
  return Float64Array.from({ length: cepstra * melBins }, (_, at) => {
    const k = Math.floor(at / melBins);
    const lift = lifter ? 1 + (lifter / 2) * Math.sin((Math.PI * k) / lifter) : 1;
    const cosine = Math.cos((Math.PI * k * ((at % melBins) + 0.5)) / melBins);
    return lift * Math.sqrt((k ? 2 : 1) / melBins) * cosine;
  });
}
