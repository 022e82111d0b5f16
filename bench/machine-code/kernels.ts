// The kernels in which a GPU spends its time, as they are written for a card like the Navi 21.
import { newLossScale } from '../../src/backends/backend.ts';
import type { Gemm, Op } from '../../src/backends/ops.ts';
import type { Abilities } from '../../src/backends/webgpu/adapter.ts';
import type { Kernel } from '../../src/backends/webgpu/kernel.ts';
import { itemsOf, planOf } from '../../src/backends/webgpu/plan.ts';
import { tilingsFor, type Candidate } from '../../src/backends/webgpu/tilings.ts';
import { groupsOf } from '../../src/base/lists.ts';
import { describeOp } from '../../src/engine/profile.ts';
import { resolveNetwork } from '../../src/network/analyse.ts';
import { lower } from '../../src/network/lower.ts';
import { optimiserOf } from '../../src/train/update-rule.ts';
import { TEMPORAL_NETS, temporalProblem, type TemporalNet } from '../temporal/problem.ts';

export interface Listed {
  readonly name: string;
  readonly isGemm: boolean;
  readonly kernel: Kernel;
}

const CARD: Abilities = {
  software: false,
  half: true,
  subgroupSize: 64,
  invocations: 1024,
  workgroupBytes: 65_536,
  matrices: [],
};
const BATCH = 1024;
const CAPACITY = { batchSize: BATCH, examples: BATCH, rows: BATCH, targets: BATCH };

/** The op's own, and then those that make its factors' f16 copies. */
function kernelsOf(op: Op, tiling: Candidate, half = false): readonly Kernel[] {
  const mixed = half ? { lists: ['list'], lossScale: newLossScale() } : undefined;
  return itemsOf(planOf({ list: [op] }, CARD, () => tiling, mixed));
}

function trainingOps(net: TemporalNet): readonly Op[] {
  const { network, update } = temporalProblem(net, BATCH);
  return lower(network, CAPACITY, optimiserOf(update, BATCH)).training!.ops;
}

function ctcOps(): readonly Op[] {
  const layers = [
    { id: 'scores', type: 'features', inputs: [], options: { left: 0, right: 0 } } as const,
    { id: 'loss', type: 'ctc', inputs: ['scores'], options: {} } as const,
  ].map((layer) => ({ ...layer, inputs: [...layer.inputs] }));
  const network = resolveNetwork({ layers }, { streams: [{ name: 'main', width: 29 }], classes: 29 });
  return lower(network, CAPACITY).evaluation;
}

/** Every tiling in every form, and then the first op of each other kind in the networks that look along time. */
export function hotKernels(half: boolean): Listed[] {
  const ops = [...(Object.keys(TEMPORAL_NETS) as TemporalNet[]).flatMap(trainingOps), ...ctcOps()];
  const tilings = tilingsFor(CARD, half);
  const [gemms, others] = [true, false].map((isGemm) =>
    ops.filter(({ kind }) => isGemm === (kind === 'gemm')),
  );
  // The update, or the longest epilogue, needs most registers.
  const forms = groupsOf(gemms as Gemm[], ({ form }) => form).map(
    (alike) => alike.toSorted((x, y) => y.epilogue.length - x.epilogue.length)[0],
  );
  return [
    ...tilings.flatMap((tiling) =>
      forms.map((op) => ({
        name: `${tiling.name} ${op.form}`,
        isGemm: true,
        kernel: kernelsOf(op, tiling, half)[0],
      })),
    ),
    ...kernelsOf(
      forms.find(({ gradient }) => gradient === 'a')!,
      tilings[0],
      half,
    )
      .slice(1)
      .map((kernel, i) => ({ name: `cast of a ${['gradient', 'weight'][i]} to f16`, isGemm: false, kernel })),
    ...groupsOf(others, ({ kind }) => kind).flatMap(([op]) =>
      kernelsOf(op, tilings[0]).map((kernel, i) => ({
        name: describeOp(op) + (i > 0 ? `, pass ${i + 1}` : ''),
        isGemm: false,
        kernel,
      })),
    ),
  ];
}
