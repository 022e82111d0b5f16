// Encodes CM, CM2 and CM3 to Kaldi's exact bytes, which is why every `fround` stands where it does.
import { UserError } from '../../base/errors.ts';
import type { Matrix } from '../../base/matrix.ts';
import { carve } from '../../base/slab.ts';
import { KNOT_BYTES, PIECE_BASE, PIECE_STEPS, knotUnit, knotValue } from './decompress.ts';
import type { StoredMatrix } from './matrix-types.ts';
import { quartilesOf } from './quartiles.ts';

type Scale = Pick<StoredMatrix, 'min' | 'range'>;

/** By Kaldi's `--compression-method`. Method 1 chooses between 2 and 3, and some have a fixed scale. */
const METHODS: Record<number, { form: 'CM' | 'CM2' | 'CM3'; scale?: Scale }> = {
  2: { form: 'CM' },
  3: { form: 'CM2' },
  4: { form: 'CM2', scale: { min: -32768, range: 65535 } },
  5: { form: 'CM3' },
  6: { form: 'CM3', scale: { min: 0, range: 255 } },
  7: { form: 'CM3', scale: { min: 0, range: 1 } },
};
export const AUTOMATIC_METHOD = 1;
export const LAST_METHOD = 7;

/** Those of the present column. */
const KNOTS = new Float32Array(4);
/** For each of its pieces: where it starts, its slope, its steps and its first byte. */
const PIECES = Float64Array.from(PIECE_STEPS.flatMap((steps, k) => [0, 0, steps, PIECE_BASE[k]]));

export interface Compressed {
  readonly header: StoredMatrix;
  readonly body: Uint8Array;
}

/** The matrix must not be empty. */
export function compress(matrix: Matrix, method: number): Compressed {
  const { rows, cols } = matrix;
  const own = scaleOf(matrix.data);
  const { form, scale = own } = METHODS[method === AUTOMATIC_METHOD ? (rows > 8 ? 2 : 3) : method];
  const body =
    form === 'CM' ? encodeColumns(matrix, scale) : encodeUniform(matrix.data, scale, form === 'CM2');
  return { header: { form, rows, cols, min: scale.min, range: scale.range, offset: 0 }, body };
}

function scaleOf(values: Float32Array): Scale {
  let min = values[0];
  let max = min;
  let sum = 0;
  for (let i = 0; i < values.length; i++) {
    if (values[i] < min) min = values[i];
    if (values[i] > max) max = values[i];
    sum += values[i];
  }
  const range = Math.fround((max === min ? Math.fround(min + 1 + Math.abs(min)) : max) - min);
  if (Number.isFinite(sum + range)) return { min, range };
  throw new UserError(
    'its values are NaN, infinite or too far apart to be compressed. Make its features again.',
  );
}

function quantise(value: number, { min, range }: Scale, levels: number): number {
  const unit = Math.fround(Math.fround(value - min) / range);
  return unit < 0 ? 0 : unit > 1 ? levels : (Math.fround(unit * levels) + 0.499) | 0;
}

function encodeUniform(values: Float32Array, scale: Scale, wide: boolean): Uint8Array {
  const out = wide ? new Uint16Array(values.length) : new Uint8Array(values.length);
  for (let i = 0; i < values.length; i++) out[i] = quantise(values[i], scale, wide ? 65535 : 255);
  return new Uint8Array(out.buffer);
}

function encodeColumns(matrix: Matrix, scale: Scale): Uint8Array {
  const { rows, cols } = matrix;
  const body = carve(Uint8Array, cols * (KNOT_BYTES + rows));
  const quantised = new Uint16Array(body.buffer, body.byteOffset, 4 * cols);
  const quartiles = quartilesOf(matrix);
  const [knots, unit] = [KNOTS, knotUnit(scale.range)];
  for (let col = 0; col < cols; col++) {
    for (let k = 0, previous = -1; k < 4; k++) {
      const raw = k < rows ? quantise(quartiles[4 * col + k], scale, 65535) : 0;
      quantised[4 * col + k] = previous = Math.min(Math.max(raw, previous + 1), 65532 + k);
      knots[k] = knotValue(scale.min, unit, previous);
    }
    encodeColumn(matrix, col, body, cols * KNOT_BYTES + col * rows);
  }
  return body;
}

/** Kaldi's three roundings move a value by under 1/40,000 of a step, so they are made only next to a boundary. */
function encodeColumn({ rows, cols, data }: Matrix, col: number, out: Uint8Array, at: number): void {
  const [knots, pieces] = [KNOTS, PIECES];
  for (let k = 0; k < 3; k++) {
    pieces[4 * k] = knots[k];
    pieces[4 * k + 1] = (1024 * PIECE_STEPS[k]) / Math.fround(knots[k + 1] - knots[k]);
  }
  const second = knots[1];
  const third = knots[2];
  for (let row = 0, from = col; row < rows; row++, from = (from + cols) | 0) {
    const value = data[from];
    const k = +(value >= second) + +(value >= third);
    // In 1,024ths of a step: half a step for rounding, and one more so that both sides of a boundary share a test.
    const fine = ((value - pieces[4 * k]) * pieces[4 * k + 1] + 513) | 0;
    const step = (fine & 1022) === 0 ? exactStep(value, knots, k) : fine >> 10;
    const steps = pieces[4 * k + 2] | 0;
    out[at + row] = (pieces[4 * k + 3] | 0) + (step < 0 ? 0 : step > steps ? steps : step);
  }
}

function exactStep(value: number, knots: Float32Array, k: number): number {
  const along = Math.fround(Math.fround(value - knots[k]) / Math.fround(knots[k + 1] - knots[k]));
  return (Math.fround(along * PIECE_STEPS[k]) + 0.5) | 0;
}
