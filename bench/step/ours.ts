import type { Backend } from '../../src/backends/backend.ts';
import { chooseBackend } from '../../src/backends/choose.ts';
import { UserError } from '../../src/base/errors.ts';
import type { ComputeHost } from '../../src/base/host.ts';
import { createStepper, type Problem } from '../../src/analysis/benchmark.ts';
import type { Entrant } from './entrant.ts';
import type { AnyTrial } from './trial.ts';

/** Trials along time may follow each other in one worker. They then share a back end, and all that it has compiled. */
let shared: Backend | undefined;

export async function enter(problem: Problem, trial: AnyTrial, host: ComputeHost): Promise<Entrant> {
  const backend = shared ?? (await chooseBackend(trial.device, host));
  if ('batchSize' in trial) shared = backend;
  const { device, half, matrices } = backend.info;
  if (trial.mixed && !half) throw new UserError('the adapter has no f16 subgroup matrices');
  if (trial.flags && !matrices) throw new UserError('the adapter has no subgroup matrices');
  const stepper = await createStepper(problem, backend, trial.mixed ? 'mixed' : 'float32');
  // Of a kernel's name, what follows the slash is the number of parts, which varies from gemm to gemm.
  const kernels = Object.values(stepper.kernels?.gemms ?? {}).map((name) => name.split('/')[0]);
  return {
    detail: [device, ...new Set(kernels)].join(', '),
    step: (count) => stepper.step(count),
    dispose() {
      stepper.dispose();
      if (!shared) backend.dispose();
    },
  };
}
