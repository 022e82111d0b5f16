// Times whole training steps. The page calls it in a worker of its own, which it ends to stop.
import type { BackendInfo } from '../backends/backend.ts';
import type { Net } from '../train/benchmark.ts';
import { withBackend } from './compute.ts';

const SECONDS = 2;

export interface Trial {
  readonly kind: BackendInfo['kind'];
  readonly net: Net;
}

export interface Speed {
  readonly framesPerSecond: number;
}

export class BenchmarkDesk {
  describe(kind: BackendInfo['kind']): Promise<BackendInfo> {
    return withBackend(kind, async ({ info }) => info);
  }

  async measure({ kind, net }: Trial): Promise<Speed> {
    const { BATCH_SIZE, createStepper, NETS, randomProblem, stepsPerSecond } =
      await import('../train/benchmark.ts');
    return withBackend(kind, async (backend) => {
      const stepper = await createStepper(randomProblem(NETS[net], BATCH_SIZE), backend);
      try {
        // The first step waits for compiling.
        await stepper.step(1);
        return { framesPerSecond: BATCH_SIZE * (await stepsPerSecond(stepper, SECONDS)) };
      } finally {
        stepper.dispose();
      }
    });
  }
}
