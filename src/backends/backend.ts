import type { Knobs, Program, Tensor } from './ops.ts';

export const BACKEND_CHOICES = ['auto', 'webgpu', 'wasm'] as const;
export type BackendChoice = (typeof BACKEND_CHOICES)[number];

/** What is running and why, in words for the user. */
export interface BackendInfo {
  readonly kind: 'webgpu' | 'wasm';
  /** The adapter's name, or the threads and instructions in use. */
  readonly device: string;
  readonly reason: string;
}

export interface Backend {
  readonly info: BackendInfo;
  /** Allocates and compiles all that the program needs. Refuses, with the sizes, one that cannot fit. */
  load(program: Program): Promise<Executor>;
  dispose(): void;
}

/** The most steps that one call of `Executor.run` takes. */
export const MAX_STEPS_PER_RUN = 256;

/** A loaded program. Calls take effect in the order in which they are made. */
export interface Executor {
  /** Sets the tensor's first rows. The caller may reuse `values` at once. */
  write(tensor: Tensor, values: Float32Array | Int32Array): void;
  clear(tensor: Tensor): void;
  /** Runs one op list once for each entry. Await it before the next; the work may still be under way. */
  run(list: string, steps: readonly Knobs[]): Promise<void>;
  /** Rows as they stand between two steps, all by default. Rejects if earlier work failed. */
  read(tensor: Tensor, firstRow?: number, rows?: number): Promise<Float32Array>;
  /** Runs one step and gives each op's seconds, or nothing if the device has no clock. */
  time(list: string, knobs: Knobs): Promise<number[] | undefined>;
  dispose(): void;
}
