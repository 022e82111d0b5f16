// A Kaldi table, whether it is an archive or a script that points into archives.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { ByteReader, placed } from '../../formats/byte-reader.ts';
import {
  archiveKind,
  type Entry,
  readArchive,
  readValue,
  skipByteOrderMark,
  type ValueParser,
} from '../../formats/kaldi/archive.ts';
import { type ScriptEntry, isScript, readScript } from '../../formats/kaldi/script.ts';
import { peekValueKind, type ValueKind } from '../../formats/kaldi/value-kind.ts';
import type { InputFile, Intake } from '../importer.ts';

export type Opener = Pick<Intake, 'openListed'>;

/** Applies the range in a script's line to its value. */
export type Cutter<T> = (value: T, entry: ScriptEntry) => T;

/** The entries of either form, in order. Without `cut`, a range in a script is an error. */
export function readTable<T>(
  file: InputFile,
  opener: Opener,
  parse: ValueParser<T>,
  cut: Cutter<T> = refuseRange,
): AsyncGenerator<Entry<T>, void> {
  return isScript(file.head)
    ? new ScriptFollower(file, opener).entries(parse, cut)
    : readArchive(file, parse);
}

/** What a table holds, going by its first entry. */
export async function tableKind(file: InputFile, opener: Opener): Promise<ValueKind> {
  if (!isScript(file.head)) return archiveKind(file);
  for await (const { value } of readTable(file, opener, peekValueKind, (kind) => kind)) return value;
  return 'empty';
}

export function refuseRange(): never {
  throw new UserError('only features can have a range. Cut these values beforehand, and take it out.');
}

/** Reads the values that a script's lines point to. */
export class ScriptFollower {
  #script: ByteSource;
  #opener: Opener;
  #current?: { readonly path: string; readonly reader: ByteReader };

  constructor(script: ByteSource, opener: Opener) {
    this.#script = script;
    this.#opener = opener;
  }

  async *entries<T>(parse: ValueParser<T>, cut: Cutter<T>): AsyncGenerator<Entry<T>, void> {
    for await (const entry of readScript(this.#script))
      yield { key: entry.key, value: this.ranged(await this.read(entry, parse), entry, cut) };
  }

  async read<T>(entry: ScriptEntry, parse: ValueParser<T>): Promise<T> {
    try {
      if (this.#current?.path !== entry.path) {
        const { source } = await this.#opener.openListed(entry.path, this.#script);
        this.#current = { path: entry.path, reader: new ByteReader(source) };
      }
      const { reader } = this.#current;
      reader.position = entry.offset;
      return await readValue(reader, entry.key, () => {
        reader.claim(1);
        return parse(skipByteOrderMark(reader));
      });
    } catch (error) {
      throw placed(error, `${this.#script.name}, line ${entry.line}`);
    }
  }

  /** The value, or the part of it that the entry's range selects. */
  ranged<T>(value: T, entry: ScriptEntry, cut: Cutter<T>): T {
    try {
      return entry.rows || entry.cols ? cut(value, entry) : value;
    } catch (error) {
      throw placed(error, `${this.#script.name}, line ${entry.line}, key ${entry.key}`);
    }
  }
}
