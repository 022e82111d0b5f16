// The fixed weights of the front end: window, FFT, mel bands and cosine transform.
import { UserError } from '../../base/errors.ts';
import type { ResolvedAudio } from './options.ts';

const WINDOWS: Record<ResolvedAudio['windowType'], (cosine: number) => number> = {
  povey: (cosine) => (0.5 - 0.5 * cosine) ** 0.85,
  hamming: (cosine) => 0.54 - 0.46 * cosine,
  hanning: (cosine) => 0.5 - 0.5 * cosine,
  rectangular: () => 1,
  sine: (cosine) => Math.sqrt(0.5 - 0.5 * cosine),
  blackman: (cosine) => 0.42 - 0.5 * cosine + 0.08 * (2 * cosine ** 2 - 1),
};

/** A frame's samples, those from one frame to the next, the bins of its spectrum, and whether its energy is kept. */
export function framingOf(options: ResolvedAudio): {
  length: number;
  shift: number;
  bins: number;
  useEnergy: boolean;
} {
  const [length, shift] = [options.frameLength, options.frameShift].map((ms) =>
    Math.floor((options.sampleRate * ms) / 1000),
  );
  const bins = 2 ** Math.ceil(Math.log2(length)) / 2;
  return { length, shift, bins, useEnergy: options.useEnergy ?? options.features === 'mfcc' };
}

export function taper({ windowType }: ResolvedAudio, length: number): Float64Array {
  const shape = WINDOWS[windowType];
  return Float64Array.from({ length }, (_, i) => shape(Math.cos((2 * Math.PI * i) / (length - 1))));
}

/** The real and imaginary parts of exp(−πik/bins), round the whole circle. */
export function turns(bins: number): Float64Array {
  const partOf = (at: number, angle: number): number => (at % 2 ? -Math.sin(angle) : Math.cos(angle));
  return Float64Array.from({ length: 4 * bins }, (_, at) => partOf(at, (Math.PI * (at >> 1)) / bins));
}

export function bitReversal(size: number): Uint32Array {
  const places = new Uint32Array(size);
  for (let i = 1; i < size; i++) places[i] = (places[i >> 1] >> 1) | (i % 2 ? size / 2 : 0);
  return places;
}

/** Rows of weights as the kernels take them: the first value that each applies to, its length, its weights. */
function packRows(count: number, rowOf: (row: number) => [number, Iterable<number>]): Float64Array {
  const rows = Array.from({ length: count }, (_, row) => rowOf(row));
  return Float64Array.from(rows.flatMap(([first, [...weights]]) => [first, weights.length, ...weights]));
}

function mel(hertz: number): number {
  return 1127 * Math.log(1 + hertz / 700);
}

/** From one band's middle to the next, in mels. */
function spacingOf({ sampleRate, melBins, lowFreq, highFreq }: ResolvedAudio): number {
  const nyquist = sampleRate / 2;
  const top = highFreq > 0 ? highFreq : nyquist + highFreq;
  if (lowFreq < top && top <= nyquist) return (mel(top) - mel(lowFreq)) / (melBins + 1);
  throw new UserError(
    `The mel bands cannot run from ${lowFreq} to ${top} Hz at a sample rate of ${sampleRate} Hz. ` +
      `Set the lowest and highest frequency in rising order, up to ${nyquist}.`,
  );
}

/** In hertz. */
export function bandCentres(options: ResolvedAudio): Float64Array {
  const [lowest, spacing] = [mel(options.lowFreq), spacingOf(options)];
  return Float64Array.from(
    { length: options.melBins },
    (_, band) => 700 * Math.expm1((lowest + (band + 1) * spacing) / 1127),
  );
}

/** Tells where a frequency lies among the bands: a whole number at a band's middle. */
export function bandFinder(options: ResolvedAudio): (hertz: number) => number {
  const [lowest, spacing] = [mel(options.lowFreq), spacingOf(options)];
  return (hertz) => (mel(hertz) - lowest) / spacing - 1;
}

/** Triangles on the mel scale, over the `bins` bins below half the sample rate. */
export function melRows(options: ResolvedAudio, bins: number): Float64Array {
  const { sampleRate, melBins, lowFreq } = options;
  const [nyquist, spacing] = [sampleRate / 2, spacingOf(options)];
  const mels = Float64Array.from({ length: bins }, (_, bin) => mel((bin * nyquist) / bins));
  return packRows(melBins, (band) => {
    const centre = mel(lowFreq) + (band + 1) * spacing;
    const heights = mels.map((place) => 1 - Math.abs(place - centre) / spacing);
    const firstBin = heights.findIndex((height) => height > 0);
    if (firstBin >= 0) return [firstBin, heights.filter((height) => height > 0)];
    throw new UserError(
      `${melBins} mel bands are too many: band ${band + 1} would be empty. Use fewer, or longer frames.`,
    );
  });
}

/** An orthonormal DCT with the lifter multiplied in. */
export function cepstralRows({ cepstra, melBins, lifter }: ResolvedAudio): Float64Array {
  if (cepstra > melBins) {
    throw new UserError(`${cepstra} cepstra need at least as many mel bands, and there are ${melBins}.`);
  }
  return packRows(cepstra, (k) => {
    const lift = lifter ? 1 + (lifter / 2) * Math.sin((Math.PI * k) / lifter) : 1;
    const scale = lift * Math.sqrt((k ? 2 : 1) / melBins);
    return [
      0,
      Array.from({ length: melBins }, (_, band) => scale * Math.cos((Math.PI * k * (band + 0.5)) / melBins)),
    ];
  });
}
