// The arithmetic of a round: the steps that its jobs are to take, and the average of what they return.
import { join } from 'node:path';
import { range, sum } from '../../base/lists.ts';
import { joinedAll } from '../../base/matrix.ts';
import { batchesOf, countedIn } from '../../data/buffer/planner.ts';
import type { Engine, NextStep } from '../../engine/engine.ts';
import type { Results } from '../../engine/totals.ts';
import { type Result, resultFile, type Task } from './job.ts';
import { readParcel } from './parcel.ts';
import type { Shard } from './plan.ts';

export function framesOf(shard: Shard): number {
  return sum(shard.map(countedIn));
}

/** The jobs take the run's next steps in turn, so that all follow the schedule together. */
export function shareSteps(shards: readonly Shard[], batchSize: number, next: NextStep): Task[] {
  const batches = shards.map((shard) =>
    shard.flatMap((portion) => batchesOf(portion, batchSize).map(({ counted }) => counted)),
  );
  const tasks = shards.map((shard): Task => ({ shard, steps: [] }));
  for (const step of range(Math.max(...batches.map(({ length }) => length)))) {
    batches.forEach((frames, job) => step < frames.length && tasks[job].steps.push(next(frames[step])));
  }
  return tasks;
}

/** Puts the mean of the jobs' tensors, weighted by frames, on the engine. Gives the results of all their frames. */
export async function averageResults(
  folder: string,
  tensors: readonly string[],
  shards: readonly Shard[],
  engine: Pick<Engine, 'criteria' | 'writeNamed'>,
): Promise<Results> {
  const frames = shards.map(framesOf);
  const tables = engine.criteria.map((): Float32Array[] => []);
  // In float64, so that what no job has changed comes back to the bit.
  const means: Float64Array[] = [];
  for (const job of range(shards.length)) {
    const weight = frames[job] / sum(frames);
    await readParcel(join(folder, resultFile(job + 1)), async ({ slices }: Result, nextBlock) => {
      for (const tensor of range(tensors.length)) {
        const values = await nextBlock();
        const mean = (means[tensor] ??= new Float64Array(values.length));
        for (let i = 0; i < values.length; i++) mean[i] += weight * values[i];
      }
      for (const block of range(slices * tables.length))
        tables[block % tables.length].push(await nextBlock());
    });
  }
  tensors.forEach((name, tensor) => engine.writeNamed(name, new Float32Array(means[tensor])));
  return { frames: sum(frames), tables: tables.map((blocks) => joinedAll(blocks)) };
}
