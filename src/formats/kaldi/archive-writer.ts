import type { ByteSink } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { RowBlocks } from '../../base/matrix.ts';
import { placed } from '../byte-reader.ts';
import { quote } from './basic.ts';
import { ValueWriter } from './value-writer.ts';

const FLUSH_BYTES = 1 << 19;

/** A script to be written beside an archive, which it calls `path`. */
export interface ScriptTarget {
  readonly sink: ByteSink;
  readonly path: string;
}

export class ArchiveWriter {
  #sink: ByteSink;
  #values: ValueWriter;
  #script?: ScriptTarget;
  #lines = new ValueWriter(false);
  #flushed = 0;

  constructor(sink: ByteSink, binary: boolean, script?: ScriptTarget) {
    this.#sink = sink;
    this.#values = new ValueWriter(binary);
    this.#script = script;
  }

  async write(key: string, writeValue: (out: ValueWriter) => void): Promise<void> {
    if (!/^[^\s\p{Cc}]+$/u.test(key)) {
      throw new UserError(
        `${quote(key)} cannot be a key in a Kaldi archive, where keys have no spaces. Rename it.`,
      );
    }
    const out = this.#values;
    out.token(key);
    if (this.#script) this.#lines.text(`${key} ${this.#script.path}:${this.#flushed + out.length}\n`);
    if (out.binary) out.text('\0B');
    try {
      writeValue(out);
    } catch (error) {
      throw placed(error, `Cannot write ${quote(key)}`);
    }
    if (out.length >= FLUSH_BYTES) await this.flush();
  }

  async writeMatrix(key: string, blocks: RowBlocks): Promise<void> {
    await this.write(key, () => {});
    for await (const block of blocks) {
      this.#values.matrix(block);
      if (this.#values.length >= FLUSH_BYTES) await this.flush();
    }
  }

  /** Must be called at the end. */
  async flush(): Promise<void> {
    this.#flushed += this.#values.length;
    await this.#sink.write(this.#values.take());
    await this.#script?.sink.write(this.#lines.take());
  }
}
