// An open zip or tar file. Members' names are only keys of a map: nothing is ever written under them.
import { blocksOf, type ByteSource, partOf } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { sum } from '../../base/lists.ts';
import { isTar, untar } from '../../formats/bundles/tar.ts';
import { isZip, listZip, unzip, unzipInMemory, type ZipMember } from '../../formats/bundles/zip.ts';
import { gunzip, isGzip } from '../../formats/gzip.ts';
import { checkUnpacked } from '../../formats/unpacking.ts';
import { partsOf, pathsBelow } from './paths.ts';
import { sampleOf } from './sample.ts';
import { type Scratch, Spool } from './scratch.ts';

const MAX_MEMBERS = 2_000_000;
const MAX_NESTING = 3;
/** A zip member up to this size is unpacked again whenever it is read, and a larger one once, to scratch. */
const SMALL_MEMBER = 1 << 20;
const READ_BYTES = 1 << 20;
const TAR_HEADER_BYTES = 512;

type Members = Map<string, () => Promise<ByteSource>>;
type Opener = (path: string, scratch: Scratch, outer?: Bundle) => Promise<Bundle>;

export class Bundle {
  readonly nesting: number;
  readonly #members: Members;
  readonly #sorted: string[];

  constructor(members: Members, nesting: number) {
    this.nesting = nesting;
    this.#members = members;
    this.#sorted = [...members.keys()].sort();
  }

  has(path: string): boolean {
    return this.#members.has(path);
  }

  open(path: string): Promise<ByteSource> {
    return this.#members.get(path)!();
  }

  below(path: string): string[] {
    return this.has(path) ? [path] : pathsBelow(this.#sorted, path);
  }
}

/** If the source is a bundle, what opens it. */
export async function openBundle(source: ByteSource, host: FileHost): Promise<Opener | undefined> {
  const head = await source.read(0, TAR_HEADER_BYTES);
  const packed = isGzip(head);
  const tar = isTar(packed ? (await sampleOf(source, TAR_HEADER_BYTES)).head : head);
  if (!tar && !isZip(head)) return undefined;
  return async (path, scratch, outer) => {
    const nesting = (outer?.nesting ?? 0) + 1;
    if (nesting > MAX_NESTING) throw tooMuch(source, `lies in more than ${MAX_NESTING - 1} other bundles`);
    const nameOf = (member: string): string => [path, ...partsOf(member.replaceAll('\\', '/'))].join('/');
    if (!tar) return new Bundle(await zipMembers(source, nameOf, scratch), nesting);
    const blocks = packed ? gunzip(source, host) : blocksOf(source, READ_BYTES);
    return new Bundle(await tarMembers(source, blocks, nameOf, scratch), nesting);
  };
}

async function tarMembers(
  source: ByteSource,
  blocks: AsyncIterator<Uint8Array>,
  nameOf: (member: string) => string,
  scratch: Scratch,
): Promise<Members> {
  const members: Members = new Map();
  const spool = new Spool(scratch);
  for await (const { path, offset, size } of untar(source, blocks, spool)) {
    const name = nameOf(path);
    // A later copy of a file replaces the earlier, but names that are not UTF-8 only read alike.
    if (name.includes('\uFFFD') && members.has(name))
      throw new UserError(
        `${source.name} has file names that are not UTF-8, such as ${name}. Pack it as a zip.`,
      );
    members.set(name, async () => partOf(unpacked, name, offset, size));
    if (members.size > MAX_MEMBERS) throw tooMuch(source, `has more than ${MAX_MEMBERS} files`);
  }
  const unpacked = await spool.finish(source.name);
  return members;
}

async function zipMembers(
  source: ByteSource,
  nameOf: (member: string) => string,
  scratch: Scratch,
): Promise<Members> {
  const listed = await listZip(source);
  if (listed.length > MAX_MEMBERS) throw tooMuch(source, `has more than ${MAX_MEMBERS} files`);
  checkUnpacked(source, source.size, sum(listed.map(({ size }) => size)));
  // A file is mostly read a few times in a row: its head, its header, its values.
  let last: { member: ZipMember; bytes: Promise<Uint8Array> } | undefined;
  const small = (member: ZipMember): Promise<Uint8Array> => {
    if (last?.member !== member) last = { member, bytes: unzipInMemory(source, member) };
    return last.bytes;
  };
  return new Map(
    listed.map((member) => {
      const name = nameOf(member.path);
      let spooled: Promise<ByteSource> | undefined;
      const read: ByteSource['read'] = async (at, length) => {
        if (member.size <= SMALL_MEMBER) return (await small(member)).subarray(at, at + length);
        return (await (spooled ??= scratch.store(name, unzip(source, member)))).read(at, length);
      };
      return [name, async () => ({ name, size: member.size, read })];
    }),
  );
}

function tooMuch(source: ByteSource, what: string): UserError {
  return new UserError(`${source.name} ${what}, which is the limit. Unpack it, and give its folder.`);
}
