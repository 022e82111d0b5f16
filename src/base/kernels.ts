// A wasm module for one thread, with a memory of its own that its caller lays out.
import { roundUp } from './units.ts';

const PAGE_BYTES = 1 << 16;
const VECTOR_BYTES = 16;

type Exports<Name extends string> = Record<Name, (...parameters: number[]) => number> & {
  readonly memory: WebAssembly.Memory;
};

const compiled = new WeakMap<Uint8Array, Promise<WebAssembly.Module>>();

export class Kernels<Name extends string> {
  readonly run: Exports<Name>;
  #used: number;

  static async create<Name extends string>(bytes: Uint8Array<ArrayBuffer>): Promise<Kernels<Name>> {
    if (!compiled.has(bytes)) compiled.set(bytes, WebAssembly.compile(bytes));
    const { exports } = await WebAssembly.instantiate(await compiled.get(bytes)!);
    return new Kernels(exports as Exports<Name>);
  }

  private constructor(exports: Exports<Name>) {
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

  store({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
    const at = this.allocate(byteLength);
    new Uint8Array(this.run.memory.buffer).set(new Uint8Array(buffer, byteOffset, byteLength), at);
    return at;
  }

  floats(at: number, length: number): Float32Array {
    return new Float32Array(this.run.memory.buffer, at, length);
  }
}
