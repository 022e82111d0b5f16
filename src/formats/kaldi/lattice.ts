// Kaldi's lattices. Both kinds are read, and the compact kind is written.
import { UserError } from '../../base/errors.ts';
import { carve } from '../../base/slab.ts';
import { bitsOf, type ByteReader, bytesOf } from '../byte-reader.ts';
import { damaged, passText, quote } from './basic.ts';
import { readTextLattice, writeTextLattice } from './lattice-text.ts';
import { emptyLattice, END, type Lattice } from './lattice-types.ts';
import { peekValueKind, wrongKind } from './value-kind.ts';
import type { ValueWriter } from './value-writer.ts';

const FST_MAGIC = 2125659606;
const FST_VERSION = 2;
/** "Expanded and mutable", and no claim about the graph. */
const PROPERTIES = 3;
const [COMPACT, EXPANDED] = ['compactlattice44', 'lattice4'];
/** Two strings, each after its length. */
const COMPACT_NAMES = `\x06\0\0\0vector\x10\0\0\0${COMPACT}`;
const MAX_NAME_BYTES = 64;
const INFINITY_BITS = 0x7f800000;

/** A lattice as a table's value. Unlike other values, a binary one has no marker. */
export function readTableLattice(reader: ByteReader): Lattice {
  const kind = peekValueKind(reader);
  if (kind !== 'lattice' && kind !== 'empty') throw wrongKind(kind, 'a lattice');
  return readLattice(reader, reader.peek() === (FST_MAGIC & 0xff));
}

export function readLattice(reader: ByteReader, binary: boolean): Lattice {
  if (!binary) return readTextLattice(reader);
  const { compact, start, states } = readHeader(reader);
  const first = reader.at;
  const { arcs, ids } = measure(reader, states, compact);
  // After the header every field is 32 bits long, so an aligned copy can be read as words.
  const words = carve(Int32Array, (reader.at - first) / 4);
  bytesOf(words).set(reader.bytes.subarray(first, reader.at));
  return unpack(words, emptyLattice(start, states, arcs, ids), compact);
}

function readHeader(reader: ByteReader): { compact: boolean; start: number; states: number } {
  if (reader.int32() !== FST_MAGIC) throw damaged('a lattice was expected');
  const compact = passText(reader, COMPACT_NAMES) || isCompact(readName(reader), readName(reader));
  const [version, flags] = [reader.int32(), reader.int32()];
  if (version !== FST_VERSION || flags !== 0) {
    throw new UserError('the lattice has symbol tables or an unknown version. Copy it with lattice-copy.');
  }
  reader.skip(8);
  const [start, states] = [readLong(reader), readLong(reader)];
  reader.skip(8);
  if (states < 0 || start < END || start >= states) throw damaged('the start of its lattice is not a state');
  return { compact, start, states };
}

function isCompact(container: string, type: string): boolean {
  if (container === 'vector' && (type === COMPACT || type === EXPANDED)) return type === COMPACT;
  throw new UserError(`it is an FST of type ${quote(`${container} ${type}`)}, where a lattice should be.`);
}

function readName(reader: ByteReader): string {
  const length = reader.int32();
  if (length < 0 || length > MAX_NAME_BYTES) throw damaged('the header of its lattice is not valid');
  return new TextDecoder().decode(reader.take(length));
}

function readLong(reader: ByteReader): number {
  const low = reader.int32();
  if (reader.int32() !== low >> 31) throw damaged('a size in its lattice is beyond 32 bits');
  return low;
}

/** Brings the states into the window, and counts what they hold. */
function measure(reader: ByteReader, states: number, compact: boolean): { arcs: number; ids: number } {
  let [arcs, ids] = [0, 0];
  const size = (value: number): number => {
    if (value < 0) throw damaged(`a size in its lattice is negative (${value})`);
    return value;
  };
  const passWeight = (): { cost: number; length: number } => {
    const cost = reader.int32();
    reader.skip(4);
    const length = compact ? size(reader.int32()) : 0;
    reader.skip(4 * length);
    return { cost, length };
  };
  for (let state = 0; state < states; state++) {
    const final = passWeight();
    if (final.cost !== INFINITY_BITS) [arcs, ids] = [arcs + 1, ids + final.length];
    for (let left = size(readLong(reader)); left > 0; left--, arcs++) {
      const label = reader.int32();
      reader.skip(4);
      ids += passWeight().length + Number(!compact && label !== 0);
      const to = reader.int32();
      if (to < 0 || to >= states) throw damaged(`an arc of its lattice leads to state ${to} of ${states}`);
    }
  }
  return { arcs, ids };
}

function unpack(words: Int32Array, lattice: Lattice, compact: boolean): Lattice {
  const { firstArc, to, word, firstId, ids } = lattice;
  const costs = bitsOf(lattice.costs);
  let [at, arc, id] = [0, 0, 0];
  const after = (weight: number): number => weight + (compact ? 3 + words[weight + 2] : 2);
  const add = (weight: number, destination: number): void => {
    costs[2 * arc] = words[weight];
    costs[2 * arc + 1] = words[weight + 1];
    for (let i = weight + 3, end = after(weight); i < end; i++) ids[id++] = words[i];
    to[arc] = destination;
    firstId[++arc] = id;
  };
  for (let state = 1; state < firstArc.length; state++) {
    const final = at;
    at = after(final) + 2;
    for (let left = words[at - 2]; left > 0; left--) {
      if (!compact && words[at] !== 0) ids[id++] = words[at];
      word[arc] = words[at + 1];
      const end = after(at + 2);
      add(at + 2, words[end]);
      at = end + 1;
    }
    if (words[final] !== INFINITY_BITS) add(final, END);
    firstArc[state] = arc;
  }
  return lattice;
}

/** As text, it starts on the present line and ends with an empty one. */
export function writeLattice(out: ValueWriter, lattice: Lattice): void {
  if (!out.binary) return writeTextLattice(out, lattice);
  const writeWords = (...words: number[]): void => out.raw(bytesOf(Int32Array.from(words)));
  writeWords(FST_MAGIC);
  out.text(COMPACT_NAMES);
  const { start, firstArc } = lattice;
  writeWords(FST_VERSION, 0, PROPERTIES, 0, start, start >> 31, firstArc.length - 1, 0, 0, 0);
  out.raw(bytesOf(pack(lattice)));
}

function pack(lattice: Lattice): Int32Array {
  const { firstArc, to, word, firstId, ids } = lattice;
  const costs = bitsOf(lattice.costs);
  const words = carve(Int32Array, 5 * firstArc.length + 6 * to.length + ids.length);
  let at = 0;
  const putWeight = (arc: number): void => {
    words[at++] = costs[2 * arc];
    words[at++] = costs[2 * arc + 1];
    words[at++] = firstId[arc + 1] - firstId[arc];
    for (let i = firstId[arc]; i < firstId[arc + 1]; i++) words[at++] = ids[i];
  };
  for (let state = 1; state < firstArc.length; state++) {
    const first = firstArc[state - 1];
    let end = firstArc[state];
    if (end > first && to[end - 1] === END) putWeight(--end);
    else words.fill(INFINITY_BITS, at, (at += 3) - 1);
    words[at] = end - first;
    at += 2;
    for (let arc = first; arc < end; arc++) {
      words[at++] = word[arc];
      words[at++] = word[arc];
      putWeight(arc);
      words[at++] = to[arc];
    }
  }
  return words.subarray(0, at);
}
