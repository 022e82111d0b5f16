import type { ByteSink } from '../base/bytes.ts';
import type { Matrix } from '../base/matrix.ts';
import { bytesOf } from './byte-reader.ts';
import { type Chain, weightsIn } from './chain.ts';
import { RowFormatter } from './decimal-rows.ts';
import { ValueWriter } from './kaldi/value-writer.ts';

/** Gathers the small parts of a network's file, and sends matrices to the sink a block at a time. */
export class ChainOutput extends ValueWriter {
  readonly #sink: ByteSink;
  readonly #onProgress?: (share: number) => void;
  readonly #formatter = new RowFormatter();
  readonly #total: number;
  #done = 0;

  constructor(sink: ByteSink, chain: Chain, binary: boolean, onProgress?: (share: number) => void) {
    super(binary);
    this.#sink = sink;
    this.#onProgress = onProgress;
    this.#total = weightsIn(chain);
  }

  flush(): Promise<void> {
    return this.#sink.write(this.take());
  }

  /** The values alone. As text, a line for each row. */
  async values(matrix: Matrix): Promise<void> {
    await this.flush();
    const { length } = matrix.data;
    const blocks = this.binary
      ? [{ text: bytesOf(matrix.data), values: length }]
      : this.#formatter.blocks(matrix);
    for (const { text, values } of blocks) {
      await this.#sink.write(text);
      this.#onProgress?.(Math.min(1, (this.#done + values) / Math.max(1, this.#total)));
    }
    this.#done += length;
  }
}
