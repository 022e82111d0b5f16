// In plain JavaScript the front end took twice the time of Kaldi's, and seven times with resampling.
import { roundUp } from '../../base/units.ts';
import { bytesOf } from '../../formats/byte-reader.ts';

const PAGE_BYTES = 1 << 16;
const VECTOR_BYTES = 16;

type Kernel = (...parameters: number[]) => void;

/** See assembly/front-end.ts. */
interface Exports extends Record<
  'shape' | 'transform' | 'power' | 'weigh' | 'logarithms' | 'resample' | 'filterRows',
  Kernel
> {
  readonly memory: WebAssembly.Memory;
}

let compiled: Promise<WebAssembly.Module> | undefined;

/** The kernels with a memory of their own. */
export class Kernels {
  readonly run: Exports;
  #used: number;

  /** They are fetched only when there are recordings or deltas. */
  static async create(): Promise<Kernels> {
    compiled ??= import('virtual:wasm-front-end').then((bytes) => WebAssembly.compile(bytes.default));
    return new Kernels((await WebAssembly.instantiate(await compiled)).exports as unknown as Exports);
  }

  private constructor(exports: Exports) {
    this.run = exports;
    // The module's own tables lie in the memory that it starts with.
    this.#used = exports.memory.buffer.byteLength;
  }

  /** The address of so many zero bytes. Views of the memory that were made before are void after it. */
  allocate(bytes: number): number {
    const at = this.borrow(bytes);
    this.#used += roundUp(bytes, VECTOR_BYTES);
    return at;
  }

  /** The same for bytes of any content, which are good only until the next call. */
  borrow(bytes: number): number {
    const { memory } = this.run;
    const lacking = this.#used + bytes - memory.buffer.byteLength;
    if (lacking > 0) memory.grow(Math.ceil(lacking / PAGE_BYTES));
    return this.#used;
  }

  store(values: ArrayBufferView): number {
    const at = this.allocate(values.byteLength);
    new Uint8Array(this.run.memory.buffer).set(bytesOf(values), at);
    return at;
  }

  floats(at: number, length: number): Float32Array {
    return new Float32Array(this.run.memory.buffer, at, length);
  }
}
