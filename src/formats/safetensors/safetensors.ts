// The length of a header, the header as JSON, then the values of the tensors, end to end.
import type { ByteSink, ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { type Matrix, zeros } from '../../base/matrix.ts';
import { roundUp } from '../../base/units.ts';
import { bytesOf, readExactly, viewOf } from '../byte-reader.ts';

const LENGTH_BYTES = 8;
/** The format's own limit. */
const MAX_HEADER_BYTES = 100_000_000;
const BLOCK_BYTES = 1 << 22;
const METADATA = '__metadata__';

interface Entry {
  readonly dtype: string;
  readonly shape: number[];
  readonly data_offsets: number[];
}

export interface Safetensors {
  readonly metadata: Readonly<Record<string, string>>;
  /** Offsets are from the start of the file. */
  readonly tensors: readonly { name: string; dtype: string; shape: number[]; start: number; end: number }[];
}

export async function writeSafetensors(
  sink: ByteSink,
  matrices: ReadonlyMap<string, Matrix>,
  metadata: Safetensors['metadata'],
  onProgress?: (share: number) => void,
): Promise<void> {
  let total = 0;
  const entries = Array.from(matrices, ([name, { rows, cols, data }]) => [
    name,
    { dtype: 'F32', shape: [rows, cols], data_offsets: [total, (total += data.byteLength)] },
  ]);
  const json = new TextEncoder().encode(
    JSON.stringify(Object.fromEntries([[METADATA, metadata], ...entries])),
  );
  // Spaces after the header align the values, so that readers can map them.
  const head = new Uint8Array(LENGTH_BYTES + roundUp(json.length, 8)).fill(0x20);
  viewOf(head).setBigUint64(0, BigInt(head.length - LENGTH_BYTES), true);
  head.set(json, LENGTH_BYTES);
  await sink.write(head);
  let written = 0;
  for (const { data } of matrices.values()) {
    await sink.write(bytesOf(data));
    onProgress?.((written += data.byteLength) / total);
  }
}

/** Reads the header alone, and checks that its tensors fill the rest of the file. */
export async function listSafetensors(source: ByteSource): Promise<Safetensors> {
  const opening = await source.read(0, LENGTH_BYTES);
  const length = opening.length < LENGTH_BYTES ? Infinity : Number(viewOf(opening).getBigUint64(0, true));
  const base = LENGTH_BYTES + length;
  if (base > source.size || length > MAX_HEADER_BYTES) throw damaged(source, 'its header is cut short');
  const { metadata, entries } = parseHeader(source, await readExactly(source, LENGTH_BYTES, length));
  const tensors = Object.entries(entries)
    .map(([name, { dtype, shape, data_offsets: offsets }]) => {
      return { name, dtype, shape, start: base + offsets[0], end: base + offsets[1] };
    })
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const stray = tensors.find(({ start, end }, i) => start !== (tensors[i - 1]?.end ?? base) || end < start);
  if (stray) throw damaged(source, `"${stray.name}" does not start where the tensor before it ends`);
  const end = tensors.at(-1)?.end ?? base;
  if (end !== source.size) throw damaged(source, `it should have ${end} bytes, but has ${source.size}`);
  return { metadata, tensors };
}

/** A vector becomes one row. */
export async function readMatrices(
  source: ByteSource,
  { tensors }: Safetensors,
): Promise<Map<string, Matrix>> {
  const matrices = new Map<string, Matrix>();
  for (const { name, dtype, shape, start, end } of tensors) {
    if (dtype !== 'F32' || shape.length > 2) {
      const found = `"${name}" is ${dtype} of shape [${shape.join(', ')}]`;
      throw new UserError(`${source.name}: ${found}. Save it as a vector or matrix of F32.`);
    }
    const [cols = 1, rows = 1] = shape.toReversed();
    if (4 * rows * cols !== end - start)
      throw damaged(source, `the size of "${name}" does not fit its shape`);
    const matrix = zeros(rows, cols);
    for (let at = start; at < end; at += BLOCK_BYTES)
      bytesOf(matrix.data).set(await readExactly(source, at, Math.min(BLOCK_BYTES, end - at)), at - start);
    matrices.set(name, matrix);
  }
  return matrices;
}

/** It uses no schema, for the runtime reads these files too and has no room for zod. */
function parseHeader(
  source: ByteSource,
  bytes: Uint8Array,
): Pick<Safetensors, 'metadata'> & { entries: Record<string, Entry> } {
  let header: unknown;
  try {
    header = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw damaged(source, 'its header is not JSON');
  }
  if (!isObject(header)) throw damaged(source, 'its header is not a JSON object');
  const { [METADATA]: given, ...entries } = header;
  const metadata = given ?? {};
  if (!isObject(metadata) || Object.values(metadata).some((value) => typeof value !== 'string'))
    throw damaged(source, 'its metadata is not all text');
  const faulty = Object.keys(entries).find((name) => !isEntry(entries[name]));
  if (faulty !== undefined)
    throw damaged(source, `its header lacks the type, shape or offsets of "${faulty}"`);
  return { metadata: metadata as Safetensors['metadata'], entries: entries as Record<string, Entry> };
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isEntry(entry: unknown): boolean {
  const areSizes = (list: unknown): list is number[] =>
    Array.isArray(list) && list.every((size) => Number.isSafeInteger(size) && size >= 0);
  if (!isObject(entry)) return false;
  const { dtype, shape, data_offsets: offsets } = entry;
  return typeof dtype === 'string' && areSizes(shape) && areSizes(offsets) && offsets.length === 2;
}

function damaged(source: ByteSource, problem: string): UserError {
  return new UserError(`${source.name}: ${problem}. The file is damaged: copy or export it again.`);
}
