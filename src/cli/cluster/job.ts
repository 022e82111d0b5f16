// One job of one round. It decides nothing: the run's Trainer has set every step's rate and random word.
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { Engine, type NextStep } from '../../engine/engine.ts';
import { resolveNetwork } from '../../network/analyse.ts';
import type { DataShape } from '../../network/definition.ts';
import type { Capacity } from '../../network/tensor-pool.ts';
import { createNodeHost } from '../../node/host.ts';
import { RunControl } from '../../train/control.ts';
import { runPass } from '../../train/pass.ts';
import type { Project } from '../../train/project.ts';
import { optimiserOf } from '../../train/update-rule.ts';
import { addBackendOptions, type BackendOptions, openBackend } from '../backend-options.ts';
import { log } from '../status.ts';
import { withAgreedKernels } from './agreed-kernels.ts';
import { takeCard } from './cards.ts';
import { readExamples } from './examples.ts';
import { readParcel, writeParcel } from './parcel.ts';
import type { Shard } from './plan.ts';

/** The header of what all the jobs of a round are given. Its blocks are the tensors to start from. */
export interface Order {
  readonly project: Project;
  readonly shape: DataShape;
  readonly capacity: Capacity;
  readonly epoch: number;
  readonly tensors: readonly string[];
}

/** One job's part of a round. It has a file of its own, so that no job reads the steps of all the others. */
export interface Task {
  readonly shard: Shard;
  readonly steps: ReturnType<NextStep>[];
}

/** The header of a job's result. Its blocks are the order's tensors, then each slice's table for each criterion. */
export interface Result {
  readonly slices: number;
}

export const JOB_COMMAND = 'train-job';
export const ORDER_FILE = 'order';
/** Jobs count from 1. */
export const taskFile = (job: number): string => `task.${job}`;
export const resultFile = (job: number): string => `result.${job}`;

export function register(program: Command): void {
  const command = program
    .command(JOB_COMMAND, { hidden: true })
    .argument('<round>')
    .argument('<job>', '', Number);
  addBackendOptions(command, { fallsBack: true }).action(runJob);
}

export async function runJob(folder: string, job: number, options: BackendOptions): Promise<void> {
  log(`Job ${job} is process ${process.pid} on ${hostname()}.`);
  // Slurm may grant fewer cores than the process can see.
  const host = createNodeHost(options.threads ?? (Number(process.env.SLURM_CPUS_ON_NODE) || undefined));
  if (options.backend !== 'wasm') await takeCard(job, existsSync(join(folder, taskFile(2))));
  const backend = await openBackend(options.backend, host);
  const [order, engine] = await readParcel(join(folder, ORDER_FILE), async (header: Order, nextBlock) => {
    const { project, shape, capacity, tensors } = header;
    const optimiser = optimiserOf(project.update, project.batching.batchSize);
    const network = resolveNetwork(project.graph, shape);
    const loaded = await withAgreedKernels(join(folder, '../..'), backend.info, project.compute, (compute) =>
      Engine.load(backend, network, capacity, optimiser, { compute }),
    );
    for (const name of tensors) loaded.writeNamed(name, await nextBlock());
    return [header, loaded] as const;
  });

  const { shard, steps } = await readParcel(join(folder, taskFile(job)), async (task: Task) => task);
  const fills = readExamples(shard, order.project, order.epoch);
  const slices: (readonly Float32Array[])[] = [];
  let step = 0;
  for await (const { tables } of runPass(engine, 'train', fills, () => steps[step++], new RunControl()))
    slices.push(tables);

  async function* blocks(): AsyncGenerator<Float32Array> {
    for (const name of order.tensors) yield engine.readNamed(name);
    yield* slices.flat();
  }
  await writeParcel(join(folder, resultFile(job)), { slices: slices.length } satisfies Result, blocks());
  log(`Took ${step} steps.`);
  backend.dispose();
}
