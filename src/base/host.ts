import type { ByteSink, ByteSource } from './bytes.ts';

/** Paths with this prefix name files of the demo corpus, wherever the host keeps it. */
export const DEMO_PREFIX = 'demo:';

/** How the platform reaches files. Paths use `/`. */
export interface FileHost {
  /** Throws a `UserError` if there is no such file. */
  open(path: string): Promise<ByteSource>;
  /** Every file at or below `path`, sorted; none if there is nothing there. */
  list(path: string): Promise<string[]>;
  /** A new temporary file, for what has no random access of its own. */
  scratch(): Promise<ScratchFile>;
  /** The platform's own way to unpack a gzip file, if it has one that reads joined files and checks them. */
  readonly gunzip?: (source: ByteSource) => AsyncIterable<Uint8Array>;
}

export interface ScratchFile extends ByteSink {
  /** Ends writing and opens the file for reading, under `name`. */
  finish(name: string): Promise<ByteSource>;
  remove(): Promise<void>;
}

/** JSON values that save time, and may be lost at any moment. */
export interface Cache {
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown): Promise<void>;
}

/** How the platform reaches processors. */
export interface ComputeHost {
  /** The WebGPU entry point, if there is one. */
  gpu(): Promise<GPU | undefined>;
  /** What must be installed for there to be one, as a sentence. */
  readonly gpuNeeds?: string;
  /** For the tuner's findings. */
  readonly cache?: Cache;
  /** How many threads may compute, the caller's included. */
  readonly threads: number;
  /** Why that is fewer than the machine has, if it is. */
  readonly threadLimit?: string;
  /**
   * Starts a thread that instantiates `module` with the imports `{ env: { memory } }`, reports back, and
   * calls its export `serve(argument)`. The thread ends when that returns. Resolves on the report.
   */
  startThread(module: WebAssembly.Module, memory: WebAssembly.Memory, argument: number): Promise<void>;
  /** Lets waiting messages, reads and signals be handled. Never uses a timer: hidden tabs slow those. */
  yieldTurn(): Promise<void>;
}
