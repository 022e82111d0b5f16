/** Zero crossings of the sinc on each side. With the Blackman window, aliases are 70 dB down. */
const CROSSINGS = 24;
/** Of the lower Nyquist frequency: the middle of the filter's slope. */
const CUTOFF = 0.95;

/** Changes the sample rate with a windowed sinc, one filter for each phase of the rates' ratio. */
export class Resampler {
  readonly #up: number;
  readonly #down: number;
  /** Input samples on each side of an output sample that reach it. */
  readonly #reach: number;
  readonly #filters: Float32Array;

  constructor(from: number, to: number) {
    const divisor = greatestDivisor(from, to);
    const band = CUTOFF * Math.min(1, to / from);
    this.#up = to / divisor;
    this.#down = from / divisor;
    this.#reach = Math.ceil(CROSSINGS / band);
    const taps = 2 * this.#reach;
    this.#filters = Float32Array.from({ length: from === to ? 0 : this.#up * taps }, (_, at) => {
      const distance = (at % taps) - this.#reach + 1 - Math.floor(at / taps) / this.#up;
      return band * sinc(band * distance) * blackman(distance / this.#reach);
    });
  }

  lengthOf(samples: number): number {
    return Math.ceil((samples * this.#up) / this.#down);
  }

  /** The signal is taken to be silent beyond its ends. */
  apply(samples: Float32Array): Float32Array {
    const [up, down, filters, taps] = [this.#up, this.#down, this.#filters, 2 * this.#reach];
    if (up === down) return samples;
    const out = new Float32Array(this.lengthOf(samples.length));
    for (let i = 0; i < out.length; i++) {
      const first = Math.floor((i * down) / up) - this.#reach + 1;
      const filter = ((i * down) % up) * taps;
      const end = Math.min(taps, samples.length - first);
      let sum = 0;
      for (let tap = Math.max(0, -first); tap < end; tap++)
        sum += filters[filter + tap] * samples[first + tap];
      out[i] = sum;
    }
    return out;
  }
}

function greatestDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestDivisor(b, a % b);
}

function sinc(x: number): number {
  return x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x);
}

/** On −1 to 1. */
function blackman(x: number): number {
  return 0.42 + 0.5 * Math.cos(Math.PI * x) + 0.08 * Math.cos(2 * Math.PI * x);
}
