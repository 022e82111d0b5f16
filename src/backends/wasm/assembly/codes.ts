// What the kernels and their host must agree on. This file is both AssemblyScript and TypeScript.

export enum OpCode {
  GemmNN,
  GemmNT,
  GemmTN,
  Map,
  ColumnSum,
  RowSum,
  Reshape,
  Gather,
  Scatter,
  Collect,
  Softmax,
  SoftmaxCe,
  RecordLoss,
  Concat,
  LayerNorm,
  LayerNormGradient,
  Locate,
  Unfold,
  Fold,
  Pool,
  Spread,
  Depthwise,
  DepthwiseGradient,
  Rotate,
  Attention,
  AttentionGradient,
  Recurrence,
  RecurrenceGradient,
  Ctc,
}

/** Named as in ../../pointwise.ts. */
export enum PointwiseCode {
  add,
  multiply,
  divide,
  equals,
  max,
  power,
  root,
  scale,
  sigmoid,
  sigmoidDerivative,
  tanh,
  tanhDerivative,
  relu,
  reluDerivative,
  gelu,
  geluDerivative,
  swish,
  swishDerivative,
  log,
  logDerivative,
  dropout,
  clip,
  track,
  sgd,
  adam,
}

/** The largest block of results that the gemm's inner loop keeps in registers. */
export enum Block {
  FourByEight,
  SixByEight,
  SixBySixteen,
}

/** Rows and columns are padded to multiples of this, and tiles start at them. Padding may hold anything. */
export const PANEL = 8;

/** The largest tile of a staged op's output that one task takes. */
export const MAX_TILE_ROWS = 256;
export const MAX_TILE_COLS = 256;

/** How much of the summed dimension a gemm packs at a time: a panel of B and a band of A then fit the L1 cache. */
export const DEPTH = 256;

/** The segments that go through a recurrence together, and the queries that go through attention. */
export const RECURRING_ROWS = 48;
export const ATTENDING_ROWS = 24;

/** A thread's own memory, unless an op needs more: its tile's record, the tile's sums, and the packed part of B. */
export const TILE_RECORD_BYTES = 64;
export const SCRATCH_BYTES = TILE_RECORD_BYTES + 4 * (MAX_TILE_ROWS + DEPTH) * MAX_TILE_COLS;

/** The compiler's own constants lie below the step parameters. The block in use and the threads' counters follow, and then the host's memory. */
export const PARAMS_ADDRESS = 4096;
export const BLOCK_ADDRESS = PARAMS_ADDRESS + 124;
export const TEAM_ADDRESS = PARAMS_ADDRESS + 128;
export const FREE_ADDRESS = TEAM_ADDRESS + 256;
