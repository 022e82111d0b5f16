// NumPy's .npy files. Arrays of Python objects are pickles, and are never opened.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { RowBlock } from '../../base/matrix.ts';
import { bytesOf, readExactly, viewOf } from '../byte-reader.ts';
import { asciiAt } from '../magic.ts';

const MAGIC = '\x93NUMPY';
const MAX_HEADER_BYTES = 1 << 16;
/** A column-major array has no rows to read one by one, so it is read whole. */
const MAX_FORTRAN_BYTES = 1 << 29;

type Read = (view: DataView, at: number, littleEndian: boolean) => number;

const NUMBER_TYPES = new Map<string, Read>([
  ['f2', (view, at, little) => fromHalf(view.getUint16(at, little))],
  ['f4', (view, at, little) => view.getFloat32(at, little)],
  ['f8', (view, at, little) => view.getFloat64(at, little)],
  ['b1', (view, at) => view.getUint8(at)],
  ['u1', (view, at) => view.getUint8(at)],
  ['i1', (view, at) => view.getInt8(at)],
  ['u2', (view, at, little) => view.getUint16(at, little)],
  ['i2', (view, at, little) => view.getInt16(at, little)],
  ['u4', (view, at, little) => view.getUint32(at, little)],
  ['i4', (view, at, little) => view.getInt32(at, little)],
  ['u8', (view, at, little) => Number(view.getBigUint64(at, little))],
  ['i8', (view, at, little) => Number(view.getBigInt64(at, little))],
]);

export interface NpyHeader {
  readonly shape: readonly number[];
  /** NumPy's code without the byte order, such as `f4` or `U5`. */
  readonly type: string;
  readonly itemBytes: number;
  readonly littleEndian: boolean;
  readonly fortranOrder: boolean;
  readonly offset: number;
}

export function isNpy(head: Uint8Array): boolean {
  return asciiAt(head, 0, MAGIC.length) === MAGIC;
}

export function holdsText({ type }: NpyHeader): boolean {
  return !NUMBER_TYPES.has(type);
}

export async function readNpyHeader(source: ByteSource): Promise<NpyHeader> {
  const fault = (what: string): UserError => new UserError(`${source.name}: ${what}`);
  const start = await source.read(0, 12);
  if (!isNpy(start) || start.length < 12) throw fault('this is not a NumPy array. Save it with numpy.save.');
  const [at, length] =
    start[6] === 1 ? [10, viewOf(start).getUint16(8, true)] : [12, viewOf(start).getUint32(8, true)];
  const text = new TextDecoder().decode(await source.read(at, Math.min(length, MAX_HEADER_BYTES)));
  const sizes = /'shape':\s*\(([\d\s,L]*)\)/.exec(text)?.[1];
  const order = /'fortran_order':\s*(True|False)/.exec(text)?.[1];
  if (sizes === undefined || !order) throw fault('the header is damaged. Save the array again.');
  const [, byteOrder, type = '', size] = /'descr':\s*'([<>|])([a-zA-Z](\d+))'/.exec(text) ?? [];
  if (!NUMBER_TYPES.has(type) && !/^[US][1-9]/.test(type)) {
    throw fault('the array holds objects, records or complex values. Save plain numbers or strings.');
  }
  const shape = (sizes.match(/\d+/g) ?? []).map(Number);
  const itemBytes = Number(size) * (type.startsWith('U') ? 4 : 1);
  const bytes = productOf(shape) * itemBytes;
  if (shape.includes(0)) throw fault('the array is empty. Remove the file.');
  if (at + length + bytes !== source.size) {
    throw fault(
      `an array of ${shape.join(' × ')} needs ${at + length + bytes} bytes, but the file has ${source.size}. ` +
        'It is cut short or damaged: copy or save it again.',
    );
  }
  const fortranOrder = order === 'True' && shape.length > 1;
  if (fortranOrder && bytes > MAX_FORTRAN_BYTES) {
    throw fault('a column-major array may have 512 MB at most. Save numpy.ascontiguousarray of it.');
  }
  return { shape, type, itemBytes, littleEndian: byteOrder !== '>', fortranOrder, offset: at + length };
}

function productOf(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

/** The numbers in row-major order, in blocks that each hold whole units of `unit` values. */
export async function* readNpyNumbers(
  source: ByteSource,
  header: NpyHeader,
  unit: number,
): AsyncGenerator<Float32Array, void> {
  const read = NUMBER_TYPES.get(header.type);
  if (!read) throw new UserError(`${source.name}: the array holds strings, where numbers should be.`);
  const { itemBytes, littleEndian, offset } = header;
  const total = productOf(header.shape);
  const block = header.fortranOrder ? total : unit * Math.ceil(2 ** 20 / unit);
  for (let done = 0; done < total; done += block) {
    const values = new Float32Array(Math.min(block, total - done));
    const bytes = await readExactly(source, offset + done * itemBytes, values.length * itemBytes);
    const view = viewOf(bytes);
    if (header.type === 'f4' && littleEndian && !header.fortranOrder) bytesOf(values).set(bytes);
    else
      for (let i = 0; i < values.length; i++)
        values[i] = read(view, placeOf(header, i) * itemBytes, littleEndian);
    yield values;
  }
}

export async function readNpyStrings(source: ByteSource, header: NpyHeader): Promise<string[]> {
  const { itemBytes, littleEndian, offset, type } = header;
  const bytes = await readExactly(source, offset, source.size - offset);
  const view = viewOf(bytes);
  const decoder = new TextDecoder();
  return Array.from({ length: productOf(header.shape) }, (_, i) => {
    const at = placeOf(header, i) * itemBytes;
    let text = type.startsWith('S') ? decoder.decode(bytes.subarray(at, at + itemBytes)) : '';
    for (let k = 0; type.startsWith('U') && k < itemBytes; k += 4) {
      text += String.fromCodePoint(Math.min(view.getUint32(at + k, littleEndian), 0x10ffff));
    }
    return text.split('\0', 1)[0];
  });
}

/** Where the item that is `index`-th in row-major order is stored. */
function placeOf({ shape, fortranOrder }: NpyHeader, index: number): number {
  if (!fortranOrder) return index;
  let place = 0;
  for (let axis = shape.length - 1, rest = index; axis >= 0; rest = Math.floor(rest / shape[axis--])) {
    place = place * shape[axis] + (rest % shape[axis]);
  }
  return place;
}

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  const normal = exponent === 31 ? (fraction ? NaN : Infinity) : (1 + fraction) * 2 ** (exponent - 15);
  return (bits & 0x8000 ? -1 : 1) * (exponent === 0 ? fraction * 2 ** -14 : normal);
}

export function encodeNpy({ rows, cols, data, first = 0, total = rows }: RowBlock): Uint8Array {
  if (first > 0) return bytesOf(data);
  const offset = 128;
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${total}, ${cols}), }`;
  const opening = `${MAGIC}\x01\0${String.fromCharCode(offset - 10)}\0${header}`.padEnd(offset - 1) + '\n';
  const bytes = new Uint8Array(offset + data.byteLength);
  bytes.set(Array.from(opening, (character) => character.charCodeAt(0)));
  bytes.set(bytesOf(data), offset);
  return bytes;
}
