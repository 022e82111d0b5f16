import { epilogueOf, type Op } from '../backends/ops.ts';

export interface ProfileEntry {
  readonly name: string;
  /** In one training step. */
  readonly seconds: number;
}

/** Where a training step's time goes. A fused op counts for the layer that it starts in. */
export interface Profile {
  /** Slowest first. */
  readonly byOp: readonly ProfileEntry[];
  /** In the network's order. */
  readonly byLayer: readonly ProfileEntry[];
}

export function profileOf(ops: readonly Op[], seconds: readonly number[]): Profile {
  const sumBy = (nameOf: (op: Op) => string): ProfileEntry[] => {
    const sums = new Map<string, number>();
    ops.forEach((op, i) => sums.set(nameOf(op), (sums.get(nameOf(op)) ?? 0) + seconds[i]));
    return [...sums].map(([name, total]) => ({ name, seconds: total }));
  };
  return {
    byOp: sumBy(describeOp).sort((a, b) => b.seconds - a.seconds),
    byLayer: sumBy(({ layer }) => layer),
  };
}

export function describeOp(op: Op): string {
  return [op.kind === 'gemm' ? `gemm ${op.form}` : op.kind, ...epilogueOf(op).map(({ kind }) => kind)].join(
    ' + ',
  );
}
