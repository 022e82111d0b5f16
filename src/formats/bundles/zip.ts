// Zip files are read through their directory, so that one member costs only its own bytes.
import type { ByteSource } from '../../base/bytes.ts';
import { messageOf, UserError } from '../../base/errors.ts';
import { readExactly, viewOf } from '../byte-reader.ts';
import { updateCrc } from '../crc.ts';
import { asciiAt } from '../magic.ts';
import { memberName } from './zip-names.ts';

const END_BYTES = 22;
const LOCATOR_BYTES = 20;
const ENTRY_BYTES = 46;
const LOCAL_BYTES = 30;
const MAX_COMMENT_BYTES = 0xffff;
const MAX_DIRECTORY_BYTES = 1 << 28;
/** A field with this value has its real one among the 64-bit fields. */
const SEE_ZIP64 = 0xffffffff;
/** Deflate expands by 1,032 times at most, so one block gives no more than 64 MB. */
const BLOCK_BYTES = 1 << 16;
const [STORED, DEFLATED] = [0, 8];
/** Ids of extra fields. */
const [ZIP64, UNICODE_PATH] = [0x0001, 0x7075];

let fflate: Promise<typeof import('fflate')> | undefined;

export interface ZipMember {
  readonly path: string;
  readonly size: number;
  readonly packedSize: number;
  readonly offset: number;
  readonly method: number;
  readonly encrypted: boolean;
  readonly crc: number;
}

export function isZip(head: Uint8Array): boolean {
  return ['PK\x03\x04', 'PK\x05\x06'].includes(asciiAt(head, 0, 4));
}

export function damagedBundle(name: string, fault: string): UserError {
  return new UserError(`${name} is cut short or damaged (${fault}). Copy or pack it again.`);
}

/** The plain files: no folders and no links. */
export async function listZip(source: ByteSource): Promise<ZipMember[]> {
  try {
    return membersIn(await readDirectory(source));
  } catch (error) {
    throw error instanceof RangeError ? damagedBundle(source.name, 'its directory is unreadable') : error;
  }
}

async function readDirectory(source: ByteSource): Promise<Uint8Array> {
  const tailBytes = Math.min(source.size, LOCATOR_BYTES + END_BYTES + MAX_COMMENT_BYTES);
  const tail = await readExactly(source, source.size - tailBytes, tailBytes);
  const at = tail.findLastIndex((byte, i) => byte === 0x50 && asciiAt(tail, i, 4) === 'PK\x05\x06');
  let [size, offset] = [12, 16].map((field) => viewOf(tail).getUint32(at < 0 ? -1 : at + field, true));
  if (at >= LOCATOR_BYTES && asciiAt(tail, at - LOCATOR_BYTES, 4) === 'PK\x06\x07') {
    const end64 = Math.min(source.size, uint64(viewOf(tail), at - LOCATOR_BYTES + 8));
    const view = viewOf(await source.read(end64, 56));
    [size, offset] = [uint64(view, 40), uint64(view, 48)];
  }
  if (size > MAX_DIRECTORY_BYTES || offset + size > source.size) throw new RangeError();
  return readExactly(source, offset, size);
}

function membersIn(directory: Uint8Array): ZipMember[] {
  const members: ZipMember[] = [];
  for (let at = 0; at < directory.length;) {
    const entry = directory.subarray(at);
    const view = viewOf(entry);
    if (asciiAt(entry, 0, 4) !== 'PK\x01\x02') throw new RangeError();
    const [nameBytes, extraBytes, commentBytes] = [28, 30, 32].map((field) => view.getUint16(field, true));
    const extraAt = ENTRY_BYTES + nameBytes;
    const extra = entry.subarray(extraAt, extraAt + extraBytes);
    const path = memberName(entry.subarray(ENTRY_BYTES, extraAt), extraField(extra, UNICODE_PATH));
    const fields = [24, 20, 42].map((field) => view.getUint32(field, true));
    const [size, packedSize, offset] = widened(fields, extra);
    const [flags, method, crc] = [view.getUint16(8, true), view.getUint16(10, true), view.getInt32(16, true)];
    const isLink = view.getUint16(40, true) >> 12 === 0xa;
    if (!isLink && !/[/\\]$/.test(path)) {
      members.push({ path, size, packedSize, offset, method, encrypted: Boolean(flags & 1), crc });
    }
    at += extraAt + extraBytes + commentBytes;
  }
  return members;
}

function extraField(extra: Uint8Array, id: number): Uint8Array | undefined {
  for (let at = 0, end; at + 4 <= extra.length; at = end) {
    end = at + 4 + viewOf(extra).getUint16(at + 2, true);
    if (viewOf(extra).getUint16(at, true) === id) return extra.subarray(at + 4, end);
  }
  return undefined;
}

function widened(fields: number[], extra: Uint8Array): number[] {
  if (!fields.includes(SEE_ZIP64)) return fields;
  const wide = viewOf(extraField(extra, ZIP64) ?? new Uint8Array(0));
  let at = -8;
  return fields.map((field) => (field === SEE_ZIP64 ? uint64(wide, (at += 8)) : field));
}

function uint64(view: DataView, at: number): number {
  return Number(view.getBigUint64(at, true));
}

/** A member's contents, piece by piece. They are tested against its size and checksum. */
export async function* unzip(source: ByteSource, member: ZipMember): AsyncGenerator<Uint8Array, void> {
  const name = `${source.name}/${member.path}`;
  if (member.encrypted || (member.method !== STORED && member.method !== DEFLATED)) {
    throw new UserError(
      `${name} has a password or an unusual compression. Unpack the zip, and give its folder.`,
    );
  }
  let [size, crc] = [0, 0];
  for await (const block of blocksOf(source, member, name)) {
    size += block.length;
    if (size > member.size) break;
    crc = updateCrc(crc, block);
    yield block;
  }
  if (size !== member.size || crc !== member.crc) throw damagedBundle(name, 'its checksum is wrong');
}

export async function unzipInMemory(source: ByteSource, member: ZipMember): Promise<Uint8Array> {
  const bytes = new Uint8Array(member.size);
  let filled = 0;
  for await (const block of unzip(source, member)) {
    bytes.set(block, filled);
    filled += block.length;
  }
  return bytes;
}

async function* blocksOf(source: ByteSource, member: ZipMember, name: string): AsyncGenerator<Uint8Array> {
  const local = await source.read(Math.min(member.offset, source.size), LOCAL_BYTES);
  if (local.length < LOCAL_BYTES) throw damagedBundle(name, 'it lies outside the file');
  const start =
    member.offset + LOCAL_BYTES + viewOf(local).getUint16(26, true) + viewOf(local).getUint16(28, true);
  const end = start + member.packedSize;
  if (end > source.size) throw damagedBundle(name, 'it lies outside the file');
  const { Inflate, inflateSync } = await (fflate ??= import('fflate'));
  const ready: Uint8Array[] = [];
  // Setting up a stream costs more than unpacking a small member.
  const small = Math.max(member.size, member.packedSize) <= BLOCK_BYTES;
  const inflater = small ? undefined : new Inflate((block) => ready.push(block));
  for (let at = start; at < end; at += BLOCK_BYTES) {
    const packed = await readExactly(source, at, Math.min(BLOCK_BYTES, end - at));
    try {
      if (member.method === STORED) ready.push(packed);
      else if (inflater) inflater.push(packed, at + BLOCK_BYTES >= end);
      // A byte more than it should need shows up a member that is too long.
      else ready.push(inflateSync(packed, { out: new Uint8Array(member.size + 1) }));
    } catch (error) {
      throw damagedBundle(name, messageOf(error));
    }
    yield* ready.splice(0);
  }
}
