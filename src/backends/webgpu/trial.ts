// One gemm alone on the device, once for each candidate: what the tuner checks and times.
import { newLossScale } from '../backend.ts';
import type { Gemm } from '../ops.ts';
import type { Abilities } from './adapter.ts';
import { GpuExecutor } from './executor.ts';
import type { Pipelines } from './pipelines.ts';
import { planOf } from './plan.ts';
import type { Candidate } from './tilings.ts';

export interface Gpu {
  readonly pipelines: Pipelines;
  readonly abilities: Abilities;
}

/** The executor has a list under each candidate's name. Without an epilogue, all shapes share the pipelines. */
export function loadTrial(
  { pipelines, abilities }: Gpu,
  gemm: Gemm,
  half: boolean,
  candidates: readonly Candidate[],
): Promise<GpuExecutor> {
  const program = Object.fromEntries(candidates.map(({ name }) => [name, [{ ...gemm, epilogue: [] }]]));
  const mixed = half ? { lists: Object.keys(program), lossScale: newLossScale() } : undefined;
  return GpuExecutor.load(
    pipelines,
    planOf(program, abilities, (_, list) => candidates.find(({ name }) => name === list)!, mixed),
  );
}
