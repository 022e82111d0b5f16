// A Kaldi table, whether it is an archive or a script that points into archives.
import type { ByteSource } from '../../base/bytes.ts';
import { ByteReader, placed } from '../../formats/byte-reader.ts';
import {
  type Entry,
  type ValueParser,
  readArchive,
  readValue,
  skipByteOrderMark,
} from '../../formats/kaldi/archive.ts';
import { type ScriptEntry, isScript, readScript } from '../../formats/kaldi/script.ts';
import type { InputFile, Intake } from '../importer.ts';

export type Opener = Pick<Intake, 'openListed'>;

/** The entries of either form, in order. */
export async function* readTable<T>(
  file: InputFile,
  opener: Opener,
  parse: ValueParser<T>,
): AsyncGenerator<Entry<T>, void> {
  if (!isScript(file.head)) return yield* readArchive(file, parse);
  const follower = new ScriptFollower(file, opener);
  for await (const entry of readScript(file))
    yield { key: entry.key, value: await follower.read(entry, parse) };
}

/** Reads the values that a script's lines point to. */
export class ScriptFollower {
  #script: ByteSource;
  #opener: Opener;
  #reader?: ByteReader;

  constructor(script: ByteSource, opener: Opener) {
    this.#script = script;
    this.#opener = opener;
  }

  async read<T>(entry: ScriptEntry, parse: ValueParser<T>): Promise<T> {
    try {
      const source = await this.#opener.openListed(entry.path, this.#script);
      if (this.#reader?.source !== source) this.#reader = new ByteReader(source);
      this.#reader.position = entry.offset;
      return await readValue(this.#reader, entry.key, (reader) => {
        reader.claim(1);
        return parse(skipByteOrderMark(reader));
      });
    } catch (error) {
      throw placed(error, `${this.#script.name}, line ${entry.line}`);
    }
  }
}
