// Between energies and their logarithms by table: to a part in a thousand, and in a tenth of the time of `Math`'s.
import type { Matrix } from '../../base/matrix.ts';
import { carve } from '../../base/slab.ts';
import { bitsOf } from '../../formats/byte-reader.ts';

/** What the front end gives for digital silence. */
export const SILENT = 2 ** -23;

const MANTISSA_BITS = 23;
const STEP_BITS = 10;
const STEPS = 1 << STEP_BITS;
const EXPONENT_BIAS = 127;
/** The mantissa of 2 to the power of each step of an octave, and the logarithm of the middle of each step of a mantissa. */
const POWERS = Int32Array.from(
  { length: STEPS },
  (_, step) => (2 ** ((step + 0.5) / STEPS) - 1) * 2 ** MANTISSA_BITS,
);
const LOGARITHMS = Float32Array.from({ length: STEPS }, (_, step) => Math.log1p((step + 0.5) / STEPS));

export function energiesOf({ rows, cols, data }: Matrix): Matrix {
  const energies = carve(Float32Array, data.length);
  const bits = bitsOf(energies);
  for (let i = 0; i < data.length; i++) {
    const steps = (data[i] * (Math.LOG2E * STEPS) + EXPONENT_BIAS * STEPS) | 0;
    bits[i] = steps > 0 ? ((steps >> STEP_BITS) << MANTISSA_BITS) | POWERS[steps & (STEPS - 1)] : 0;
  }
  return { rows, cols, data: energies };
}

export function takeLogarithms(energies: Float32Array, out: Float32Array): void {
  const bits = bitsOf(energies);
  for (let i = 0; i < bits.length; i++) {
    const step = (bits[i] >> (MANTISSA_BITS - STEP_BITS)) & (STEPS - 1);
    out[i] = ((bits[i] >> MANTISSA_BITS) - EXPONENT_BIAS) * Math.LN2 + LOGARITHMS[step];
  }
}

export function meansOf({ rows, cols, data }: Matrix): Float64Array {
  const means = carve(Float64Array, cols);
  for (let c = 0; c < cols; c++) {
    let sum = 0;
    for (let at = c; at < data.length; at += cols) sum += data[at];
    means[c] = sum / rows;
  }
  return means;
}
