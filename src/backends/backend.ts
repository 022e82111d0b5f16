import type { StepParams, Program, Tensor } from './ops.ts';

export const BACKEND_CHOICES = ['auto', 'webgpu', 'wasm'] as const;
export type BackendChoice = (typeof BACKEND_CHOICES)[number];

/** What is running and why, in words for the user. */
export interface BackendInfo {
  readonly kind: 'webgpu' | 'wasm';
  /** The adapter's name, or the threads and instructions in use. */
  readonly device: string;
  readonly reason: string;
  /** Of an adapter: whether it runs on the CPU, offers mixed precision, and has subgroup matrices. */
  readonly software?: boolean;
  readonly half?: boolean;
  readonly matrices?: boolean;
}

/** The kernel for each shape of gemm, both by name, as they were chosen on one adapter. */
export interface Kernels {
  readonly adapter: string;
  readonly gemms: Readonly<Record<string, string>>;
}

export function usesMatrices(kernels?: Kernels): boolean {
  return Object.values(kernels?.gemms ?? {}).some((name) => name.startsWith('matrices'));
}

/**
 * In these lists a gemm multiplies f16 copies of its factors, and adds in float32. The copy of the factor that it
 * declares a gradient is scaled, so that small values survive. Every tensor keeps its float32 values too.
 */
export interface MixedPrecision {
  readonly lists: readonly string[];
  /** What the scale is worked out from. It lasts from step to step, as an optimiser's state does. */
  readonly lossScale: Tensor;
}

export function newLossScale(): Tensor {
  return { name: 'loss scale', kind: 'fixed', rows: 1, cols: 1, perFrame: 0 };
}

export interface LoadOptions {
  /** Only for a back end that offers it. */
  readonly mixed?: MixedPrecision;
  /** A gemm that has none here, or one that this adapter lacks, gets a kernel that suits its shape. */
  readonly kernels?: Kernels;
}

export interface Backend {
  readonly info: BackendInfo;
  /** Allocates and compiles all that the program needs. Refuses, with the sizes, one that cannot fit. */
  load(program: Program, options?: LoadOptions): Promise<Executor>;
  /** Completes `options.kernels` with the fastest for this program. Absent where there is no choice. */
  tune?(program: Program, options: LoadOptions): Promise<Kernels | undefined>;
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
  run(list: string, steps: readonly StepParams[]): Promise<void>;
  /** Rows as they stand between two steps, all by default. Rejects if earlier work failed. */
  read(tensor: Tensor, firstRow?: number, rows?: number): Promise<Float32Array>;
  /** Runs one step and gives each op's seconds, or nothing if the device has no clock. */
  time(list: string, params: StepParams): Promise<number[] | undefined>;
  dispose(): void;
}
