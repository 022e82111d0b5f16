import { joined } from '../../base/matrix.ts';
import { roundUp } from '../../base/units.ts';
import { type FrontEndKernels, frontEndKernels } from './kernels.ts';

/** Zero crossings of the sinc on each side. With the Blackman window, aliases are 70 dB down. */
const CROSSINGS = 24;
/** Of the lower Nyquist frequency: the middle of the filter's slope. */
const CUTOFF = 0.95;

/** Input samples that are handed to the kernel at a time, beside those that the filter reaches for. */
const BLOCK_SAMPLES = 1 << 14;
const KERNEL_TAPS = 16;

/** Changes the sample rate with a windowed sinc, one filter for each phase of the rates' ratio. */
export class Resampler {
  readonly #kernels: FrontEndKernels;
  readonly #up: number;
  readonly #down: number;
  readonly #taps: number;
  /** Output samples in a block. */
  readonly #block: number;
  readonly #at: Record<'filters' | 'input' | 'output', number>;

  static async create(from: number, to: number): Promise<Resampler> {
    return new Resampler(from, to, await frontEndKernels());
  }

  private constructor(from: number, to: number, kernels: FrontEndKernels) {
    const band = CUTOFF * Math.min(1, to / from);
    const [up, down] = [to, from].map((rate) => rate / greatestDivisor(from, to));
    const taps = roundUp((2 * CROSSINGS) / band, KERNEL_TAPS);
    const filters = Float32Array.from({ length: up * taps }, (_, at) => {
      const distance = (at % taps) - taps / 2 + 1 - Math.floor(at / taps) / up;
      return band * sinc(band * distance) * blackman((2 * distance) / taps);
    });
    [this.#kernels, this.#up, this.#down, this.#taps] = [kernels, up, down, taps];
    this.#block = Math.floor((BLOCK_SAMPLES * up) / down);
    this.#at = {
      filters: kernels.store(filters),
      input: kernels.allocate(4 * (BLOCK_SAMPLES + taps)),
      output: kernels.allocate(4 * this.#block),
    };
  }

  /** The signal is taken to be silent beyond its ends. */
  apply(samples: Float32Array): Float32Array {
    const [kernels, up, down, taps, at] = [this.#kernels, this.#up, this.#down, this.#taps, this.#at];
    const input = kernels.floats(at.input, BLOCK_SAMPLES + taps);
    const out = new Float32Array(Math.ceil((samples.length * up) / down));
    for (let first = 0; first < out.length; first += this.#block) {
      const start = Math.floor((first * down) / up) - taps / 2 + 1;
      const count = Math.min(this.#block, out.length - first);
      if (start < 0 || start + input.length > samples.length) input.fill(0);
      input.set(samples.subarray(Math.max(0, start), start + input.length), Math.max(0, -start));
      kernels.run.resample(at.input, at.filters, taps, up, down, (first * down) % up, count, at.output);
      out.set(kernels.floats(at.output, count), first);
    }
    return out;
  }

  /** Takes a signal in pieces, and gives in pieces just what `apply` gives for the whole. */
  stream(): (samples: Float32Array, last: boolean) => Float32Array {
    const [up, down] = [this.#up, this.#down];
    // Cuts fall on whole cycles of the filter's phases.
    const margin = roundUp(this.#taps / 2, down);
    let held: Float32Array = new Float32Array(margin);
    return (samples, last) => {
      held = joined(held, samples);
      const ready = Math.max(0, Math.floor((held.length - 2 * margin) / down) * down);
      const out = this.apply(held).subarray((margin * up) / down);
      held = held.subarray(ready);
      return last ? out : out.subarray(0, (ready * up) / down);
    };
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
