import { chooseBackend } from '../../src/backends/choose.ts';
import type { ComputeHost } from '../../src/base/host.ts';
import { createStepper, type Problem } from '../../src/train/benchmark.ts';
import type { Entrant } from './entrant.ts';
import type { Trial } from './trial.ts';

export async function enter(problem: Problem, { device }: Trial, host: ComputeHost): Promise<Entrant> {
  const backend = await chooseBackend(device, host);
  const stepper = await createStepper(problem, backend);
  return {
    detail: backend.info.device,
    step: (count) => stepper.step(count),
    dispose() {
      stepper.dispose();
      backend.dispose();
    },
  };
}
