interface Extent {
  readonly rows: number;
  readonly cols: number;
}

/** How the kernels are shaped for a kind of adapter. */
export interface Variant {
  /** Invocations that share a row or a column in a reduction. */
  readonly lanes: number;
  /** Invocations in a gemm workgroup. */
  readonly group: Extent;
  /** 4×4 blocks of the result that one invocation computes. */
  readonly tile: Extent;
  /** If set, the gemm's factors pass through workgroup memory, this many blocks deep at a time. */
  readonly staged?: { readonly depth: number };
  /** Whether the gemm's workgroup, which must then be 1×4, shares its loads through subgroup operations. */
  readonly quad?: boolean;
}

export const VARIANTS = {
  /** 64×64 results a workgroup, which keeps a GPU occupied at a batch of 256. Uses all 16 KB that WebGPU promises. */
  hardware: { lanes: 64, group: { rows: 8, cols: 16 }, tile: { rows: 2, cols: 1 }, staged: { depth: 8 } },
  /** On a CPU, loads and barriers cost far more than arithmetic, and registers are only stack. */
  software: { lanes: 4, group: { rows: 1, cols: 4 }, tile: { rows: 4, cols: 4 } },
  /** A third faster on SwiftShader. */
  softwareWithSubgroups: { lanes: 4, group: { rows: 1, cols: 4 }, tile: { rows: 8, cols: 4 }, quad: true },
} as const satisfies Record<string, Variant>;
