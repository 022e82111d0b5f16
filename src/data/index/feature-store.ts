import type { ByteSource } from '../../base/bytes.ts';
import { getOrInsert, groupBy } from '../../base/lists.ts';
import type { Matrix } from '../../base/matrix.ts';
import { bytesOf } from '../../formats/byte-reader.ts';
import { decodeBlock, rangeOf } from '../../formats/kaldi/matrix.ts';
import { MATRIX_FORMS, type StoredMatrix } from '../../formats/kaldi/matrix-types.ts';
import { type Scratch, Spool } from '../files/scratch.ts';
import type { DeferredReader, Features } from '../importer.ts';
import type { Context } from '../types.ts';
import { Columns } from './columns.ts';
import { forEachAtOnce, readRanges } from './ranges.ts';

export const NO_CONTEXT: Context = { left: 0, right: 0 };

/** Rows of an utterance, counted from its first frame: context before it has negative numbers. */
export interface Rows {
  readonly utterance: number;
  readonly first: number;
  readonly count: number;
}

/** `decode` writes the rows that were asked for. It can be called only during the visit. */
export type Visit<T> = (request: T, decode: (out: Float32Array) => void) => void;

/** What reading a stream needs. */
export type FrameStore = Pick<FeatureStore, 'has' | 'frames' | 'width' | 'margin' | 'read'> & {
  /** Where its utterances are variants of the index's: the number there. */
  sourceOf?(utterance: number): number;
};

const [ABSENT, SPOOLED] = [0, 1];

/** Where the frames of one stream lie, by utterance number. */
export class FeatureStore {
  #entries = new Columns({
    origin: Int32Array,
    /** A deferred matrix keeps its id here. */
    offset: Float64Array,
    form: Uint8Array,
    storedRows: Int32Array,
    storedCols: Int32Array,
    min: Float32Array,
    range: Float32Array,
    firstRow: Int32Array,
    rows: Int32Array,
    firstCol: Int32Array,
    cols: Int32Array,
    left: Int32Array,
    right: Int32Array,
  });
  #origins: (ByteSource | DeferredReader | undefined)[] = [undefined, undefined];
  #originNumbers = new Map<ByteSource | DeferredReader, number>();
  #spool: Spool;
  /** An utterance that spans fills is asked for again at once. */
  #lastDeferred?: { readonly key: string; readonly matrix: Promise<Matrix> };

  constructor(scratch: Scratch) {
    this.#spool = new Spool(scratch);
  }

  async add(utterance: number, features: Features, { left, right }: Context): Promise<void> {
    const { rows, cols } = features;
    this.#entries.set(utterance, { rows: rows - left - right, cols, left, right, firstRow: left });
    if ('reader' in features) {
      this.#entries.set(utterance, { origin: this.#numberOf(features.reader), offset: features.id });
    } else if ('data' in features || 'blocks' in features) {
      this.#locate(utterance, SPOOLED, {
        form: 'FM',
        rows,
        cols,
        min: 0,
        range: 0,
        offset: this.#spool.size,
      });
      if ('data' in features) await this.#spool.write(bytesOf(features.data));
      else for await (const { data } of features.blocks) await this.#spool.write(bytesOf(data));
    } else {
      this.#locate(utterance, this.#numberOf(features.source), features.stored);
      this.#entries.set(utterance, { firstRow: features.firstRow + left, firstCol: features.firstCol });
    }
  }

  /** Ends adding and allows reading. */
  async finish(): Promise<void> {
    this.#origins[SPOOLED] = await this.#spool.finish('The scratch file of features');
  }

  has(utterance: number): boolean {
    return this.#entries.get(utterance, 'origin') !== ABSENT;
  }

  frames(utterance: number): number {
    return this.#entries.get(utterance, 'rows');
  }

  width(utterance: number): number {
    return this.#entries.get(utterance, 'cols');
  }

  /** The rows that exist before and after an utterance's frames when it is read with `context`. */
  margin(utterance: number, context: Context): Context {
    if (typeof this.#originOf(utterance) === 'function') return context;
    return { left: this.#entries.get(utterance, 'left'), right: this.#entries.get(utterance, 'right') };
  }

  /** Visits each request, in no set order. Its rows must lie within the `margin` for `context`. */
  async read<T extends Rows>(requests: T[], context: Context, visit: Visit<T>): Promise<void> {
    const isDeferred = ({ utterance }: T): boolean => typeof this.#originOf(utterance) === 'function';
    await this.#readLocated(
      requests.filter((request) => !isDeferred(request)),
      visit,
    );
    const deferred = groupBy(requests.filter(isDeferred), ({ utterance }) => utterance);
    await forEachAtOnce([...deferred], async ([utterance, group]) => {
      const { cols, data } = await this.#readDeferred(utterance, context);
      for (const request of group) {
        const start = (context.left + request.first) * cols;
        visit(request, (out) => out.set(data.subarray(start, start + request.count * cols)));
      }
    });
  }

  #readLocated<T extends Rows>(requests: T[], visit: Visit<T>): Promise<void> {
    const ranges = requests.map((request) => {
      const source = this.#originOf(request.utterance) as ByteSource;
      const stored = this.#stored(request.utterance);
      const firstRow = this.#entries.get(request.utterance, 'firstRow') + request.first;
      const { offset, length } = rangeOf(stored, firstRow, request.count);
      return { source, offset, length, request, stored, firstRow };
    });
    return readRanges(ranges, ({ request, stored, firstRow }, bytes) => {
      const firstCol = this.#entries.get(request.utterance, 'firstCol');
      const block = { firstRow, rows: request.count, firstCol, cols: this.width(request.utterance) };
      visit(request, (out) => decodeBlock(stored, bytes, block, out));
    });
  }

  #readDeferred(utterance: number, context: Context): Promise<Matrix> {
    const key = `${utterance} ${context.left} ${context.right}`;
    if (this.#lastDeferred?.key !== key) {
      const reader = this.#originOf(utterance) as DeferredReader;
      this.#lastDeferred = { key, matrix: reader(this.#entries.get(utterance, 'offset'), context) };
    }
    return this.#lastDeferred.matrix;
  }

  #originOf(utterance: number): ByteSource | DeferredReader {
    return this.#origins[this.#entries.get(utterance, 'origin')]!;
  }

  #numberOf(origin: ByteSource | DeferredReader): number {
    return getOrInsert(this.#originNumbers, origin, () => this.#origins.push(origin) - 1);
  }

  #locate(utterance: number, origin: number, { form, rows, cols, min, range, offset }: StoredMatrix): void {
    const number = MATRIX_FORMS.indexOf(form);
    this.#entries.set(utterance, {
      origin,
      offset,
      form: number,
      storedRows: rows,
      storedCols: cols,
      min,
      range,
    });
  }

  #stored(utterance: number): StoredMatrix {
    const entries = this.#entries;
    return {
      form: MATRIX_FORMS[entries.get(utterance, 'form')],
      rows: entries.get(utterance, 'storedRows'),
      cols: entries.get(utterance, 'storedCols'),
      min: entries.get(utterance, 'min'),
      range: entries.get(utterance, 'range'),
      offset: entries.get(utterance, 'offset'),
    };
  }
}
