import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { Matrix, RowBlock } from '../../base/matrix.ts';
import { carve } from '../../base/slab.ts';
import { bitsOf, readExactly, viewOf } from '../byte-reader.ts';
import { baseOf, isKnownKind, kindName, parseKind, SUFFIX, USER } from './kind.ts';

/** HTK counts time in units of 100 ns. */
export const TICKS_PER_SECOND = 1e7;

const HEADER_BYTES = 12;
/** The scales and offsets of a compressed file take the room of four frames, and are counted as such. */
const SCALE_FRAMES = 4;
const MAX_FRAME_BYTES = 0x7fff;
const INTEGER_BASES = ['WAVEFORM', 'IREFC', 'DISCRETE'].map(parseKind);

export interface HtkHeader {
  readonly frames: number;
  readonly width: number;
  /** In ticks. */
  readonly period: number;
  readonly kind: number;
  readonly littleEndian: boolean;
  /** What the whole file should measure. */
  readonly bytes: number;
}

/** What the first bytes of a file of `size` bytes say, if they can be an HTK header in either byte order. */
export function guessHtkHeader(head: Uint8Array, size: number): HtkHeader | undefined {
  if (head.length < HEADER_BYTES) return undefined;
  const view = viewOf(head);
  const [big, little] = [headerIn(view, false), headerIn(view, true)];
  return !big || (little && Math.abs(little.bytes - size) < Math.abs(big.bytes - size)) ? little : big;
}

function headerIn(view: DataView, littleEndian: boolean): HtkHeader | undefined {
  const stored = view.getInt32(0, littleEndian);
  const period = view.getInt32(4, littleEndian);
  const frameBytes = view.getInt16(8, littleEndian);
  const kind = view.getUint16(10, littleEndian);
  if (!isKnownKind(kind) || period <= 0 || period > 10 * TICKS_PER_SECOND) return undefined;
  const width = frameBytes / (kind & SUFFIX.C || holdsIntegers(kind) ? 2 : 4);
  const frames = kind & SUFFIX.C ? stored - SCALE_FRAMES : stored;
  if (frames < 0 || width < 1 || !Number.isInteger(width)) return undefined;
  const bytes = HEADER_BYTES + stored * frameBytes + (kind & SUFFIX.K ? 2 : 0);
  return { frames, width, period, kind, littleEndian, bytes };
}

function holdsIntegers(kind: number): boolean {
  return INTEGER_BASES.includes(baseOf(kind));
}

export async function readHtkHeader(source: ByteSource): Promise<HtkHeader> {
  const { name, size } = source;
  const header = guessHtkHeader(await source.read(0, HEADER_BYTES), size);
  if (!header) throw new UserError(`${name}: this is not an HTK feature file. Make one with HCopy.`);
  if (holdsIntegers(header.kind) || header.kind & SUFFIX.V) {
    throw new UserError(
      `${name}: kind ${kindName(header.kind)} holds integers, not features. ` +
        'Convert it with HCopy to a kind such as MFCC, PLP or FBANK.',
    );
  }
  if (header.bytes !== size) {
    throw new UserError(
      `${name}: the HTK header promises ${header.frames} frames of ${header.width} values, which is ` +
        `${header.bytes} bytes, but the file has ${size}. It is cut short or damaged: copy or make it again.`,
    );
  }
  return header;
}

/** Frames `start` to `end` − 1. The checksum covers the whole file, so it is tested when that is read. */
export async function readHtkFrames(
  source: ByteSource,
  header: HtkHeader,
  start = 0,
  end = header.frames,
): Promise<Matrix> {
  const { width, kind, littleEndian } = header;
  const frameBytes = width * (kind & SUFFIX.C ? 2 : 4);
  const scaleBytes = kind & SUFFIX.C ? SCALE_FRAMES * frameBytes : 0;
  let scales: Uint8Array, body: Uint8Array;
  if (end - start === header.frames) {
    scales = await readExactly(source, HEADER_BYTES, header.bytes - HEADER_BYTES);
    if (kind & SUFFIX.K) testChecksum(source.name, viewOf(scales), littleEndian);
    body = scales.subarray(scaleBytes);
  } else {
    scales = scaleBytes ? await readExactly(source, HEADER_BYTES, scaleBytes) : new Uint8Array();
    body = await readExactly(
      source,
      HEADER_BYTES + scaleBytes + start * frameBytes,
      (end - start) * frameBytes,
    );
  }
  const frames = { rows: end - start, cols: width, data: carve(Float32Array, (end - start) * width) };
  if (scaleBytes) expand(viewOf(scales), viewOf(body), littleEndian, frames);
  else copy(viewOf(body), littleEndian, bitsOf(frames.data));
  return frames;
}

function copy(body: DataView, littleEndian: boolean, bits: Int32Array): void {
  for (let i = 0; i < bits.length; i++) bits[i] = body.getInt32(4 * i, littleEndian);
}

function expand(scales: DataView, body: DataView, littleEndian: boolean, { cols, data }: Matrix): void {
  for (let d = 0; d < cols; d++) {
    const scale = scales.getFloat32(4 * d, littleEndian);
    const offset = scales.getFloat32(4 * (cols + d), littleEndian);
    for (let i = d; i < data.length; i += cols) {
      data[i] = Math.fround(body.getInt16(2 * i, littleEndian) + offset) / scale;
    }
  }
}

function testChecksum(name: string, view: DataView, littleEndian: boolean): void {
  const end = view.byteLength - 2;
  let sum = 0;
  // 28639 is 65536 modulo 36897, and keeps the product within 31 bits.
  for (let at = 0; at < end; at += 2) sum = (sum * 28639 + view.getUint16(at, littleEndian)) % 36897;
  if (sum === view.getUint16(end, littleEndian)) return;
  throw new UserError(`${name}: the checksum is wrong, so the file is damaged. Copy or make it again.`);
}

/** A big-endian, uncompressed file of kind USER, with `period` seconds between frames. */
export function encodeHtk(
  { rows, cols, data, first = 0, total = rows }: RowBlock,
  period = 0.01,
): Uint8Array {
  if (cols < 1 || 4 * cols > MAX_FRAME_BYTES) {
    throw new UserError(`An HTK file holds 1 to 8191 values a frame, not ${cols}. Write a Kaldi archive.`);
  }
  const bytes = new Uint8Array(HEADER_BYTES + 4 * data.length);
  const view = viewOf(bytes);
  view.setInt32(0, total);
  view.setInt32(4, Math.round(period * TICKS_PER_SECOND));
  view.setInt16(8, 4 * cols);
  view.setUint16(10, USER);
  for (let i = 0; i < data.length; i++) view.setFloat32(HEADER_BYTES + 4 * i, data[i]);
  return bytes.subarray(first > 0 ? HEADER_BYTES : 0);
}
