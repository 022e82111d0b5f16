// Times whole training steps. The page calls it in a worker of its own, which it ends to stop.
import type { Net } from '../analysis/benchmark.ts';
import type { BackendInfo, Kernels } from '../backends/backend.ts';
import type { Precision } from '../engine/compute.ts';
import { withBackend } from './host/compute.ts';

const SECONDS = 2;

export interface Trial {
  readonly kind: BackendInfo['kind'];
  readonly precision: Precision;
  readonly net: Net;
}

export interface Speed {
  readonly framesPerSecond: number;
  readonly kernels?: Kernels;
}

export class Benchmarker {
  describe(kind: BackendInfo['kind']): Promise<BackendInfo> {
    return withBackend(kind, async ({ info }) => info);
  }

  async measure({ kind, precision, net }: Trial): Promise<Speed> {
    const { BATCH_SIZE, createStepper, NETS, randomProblem, stepsPerSecond } =
      await import('../analysis/benchmark.ts');
    return withBackend(kind, async (backend) => {
      const stepper = await createStepper(randomProblem(NETS[net], BATCH_SIZE), backend, precision);
      try {
        // The first step waits for compiling.
        await stepper.step(1);
        const steps = await stepsPerSecond(stepper, SECONDS);
        return { framesPerSecond: BATCH_SIZE * steps, kernels: stepper.kernels };
      } finally {
        stepper.dispose();
      }
    });
  }
}
