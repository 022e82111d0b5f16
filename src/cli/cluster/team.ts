import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { range, sum } from '../../base/lists.ts';
import { isAugmenting } from '../../data/augment/options.ts';
import type { Dataset, SgdBuffer } from '../../data/types.ts';
import type { Engine } from '../../engine/engine.ts';
import { readingOf } from '../../engine/reading.ts';
import type { Results } from '../../engine/totals.ts';
import { shapeOf } from '../../inference/model.ts';
import { parametersOf, resolveNetwork, type Network } from '../../network/analyse.ts';
import { JOBS_FOLDER } from '../../node/run-files.ts';
import type { RunControl } from '../../train/control.ts';
import type { Team } from '../../train/feed.ts';
import type { ScheduledProject } from '../../train/schedule.ts';
import type { StepCounter } from '../../train/step-counter.ts';
import type { BackendOptions } from '../backend-options.ts';
import { completeJobs } from './attempts.ts';
import { shortfallOf } from './batch-split.ts';
import { addBlockMomentum, blockMomentum, isVelocity } from './block-momentum.ts';
import { type ExampleFile, writeExamples } from './examples.ts';
import { type Order, ORDER_FILE, type Task, taskFile } from './job.ts';
import { LAUNCHERS } from './launchers.ts';
import { writeParcel } from './parcel.ts';
import { dealRounds, defaultRounds } from './plan.ts';
import { averageResults, framesOf, shareSteps } from './round.ts';
import type { ClusterSettings } from './settings.ts';

/** Whatever starts so in the jobs' folder is removed, so it must be no name that a user would choose. */
const WORK = 'nerv-studio-exchange-';

/** Trains each epoch in rounds of jobs, which meet only in the run's folder. */
export class JobTeam implements Team {
  readonly jobs: number;
  readonly #settings: Required<ClusterSettings> & BackendOptions;
  readonly #project: ScheduledProject;
  readonly #dataset: Dataset;
  readonly #network: Network;
  readonly #buffer: SgdBuffer;
  readonly #folder: string;
  #work?: string;
  #examples?: ExampleFile[];

  constructor(
    settings: ClusterSettings & BackendOptions,
    runFolder: string,
    project: ScheduledProject,
    dataset: Dataset,
  ) {
    const { batching, seed } = project;
    this.#network = resolveNetwork(project.graph, shapeOf(dataset));
    this.#buffer = dataset.train.buffer({
      ...batching,
      seed,
      augmentation: project.augmentation,
      ...readingOf(this.#network, batching),
    });
    const { jobs, rounds = defaultRounds(this.#buffer.examples, jobs) } = settings;
    this.jobs = jobs;
    this.#settings = { ...settings, rounds };
    this.#project = project;
    this.#dataset = dataset;
    this.#folder = resolve(runFolder, JOBS_FOLDER);
  }

  async *pass(
    engine: Engine,
    epoch: number,
    counter: StepCounter,
    control: RunControl,
  ): AsyncGenerator<Results, void> {
    const examples = await this.#examplesFor(epoch);
    let frames = 0;
    for (const [round, shards] of dealRounds(examples, this.#settings, this.#project, epoch).entries()) {
      frames += sum(shards.map(framesOf));
      if (frames <= counter.pass.cursor) continue;
      const tasks = shareSteps(shards, engine.batchSize, counter.rehearsal());
      const results = await this.#runRound(
        `${epoch}.${round + 1}`,
        this.#orderOf(engine, epoch),
        tasks,
        engine,
        control,
      );
      if (!results) return;
      // Only now do the steps count: a round that is broken off leaves the run where it stood.
      shareSteps(shards, engine.batchSize, counter.next);
      control.checkpointWanted = true;
      yield results;
    }
  }

  async #examplesFor(epoch: number): Promise<ExampleFile[]> {
    const work = await this.#workFolder();
    // Frames that are drawn or augmented at random are made again for each epoch.
    const { data, augmentation } = this.#project;
    if (data.selection.keepProportion !== 1 || isAugmenting(augmentation))
      return writeExamples(work, this.#buffer, epoch);
    return (this.#examples ??= await writeExamples(work, this.#buffer, 1));
  }

  async #workFolder(): Promise<string> {
    return (this.#work ??= await freshWorkFolder(this.#folder));
  }

  #orderOf(engine: Engine, epoch: number): Order {
    return {
      project: this.#project,
      shape: shapeOf(this.#dataset),
      capacity: engine.capacity,
      epoch,
      tensors: [
        ...parametersOf(this.#network).map(({ id }) => id),
        ...engine.stateNames.filter((name) => !isVelocity(name)),
      ],
    };
  }

  /** Gives nothing if the run is stopped first. */
  async #runRound(
    name: string,
    order: Order,
    tasks: readonly Task[],
    engine: Engine,
    control: RunControl,
  ): Promise<Results | undefined> {
    if (control.stopped) return undefined;
    const folder = join(await this.#workFolder(), name);
    async function* tensors(): AsyncGenerator<Float32Array> {
      for (const tensor of order.tensors) yield engine.readNamed(tensor);
    }
    await mkdir(folder, { recursive: true });
    await writeParcel(join(folder, ORDER_FILE), order, tensors());
    for (const [i, task] of tasks.entries()) await writeParcel(join(folder, taskFile(i + 1)), task);

    const { launcher, rounds, split } = this.#settings;
    const submission = {
      ...this.#settings,
      folder,
      logStem: join(this.#folder, name),
      jobs: range(tasks.length, 1),
    };
    if (!(await completeJobs(LAUNCHERS[launcher], submission, control))) return undefined;

    // Running moments are only averaged: momentum could carry a variance below zero.
    const before = new Map(await engine.getParameters());
    for (const { id, role } of parametersOf(this.#network)) if (role === 'state') before.delete(id);
    const results = await averageResults(
      folder,
      order.tensors,
      tasks.map(({ shard }) => shard),
      engine,
    );
    const shortfall = shortfallOf(this.#project, this.jobs, split);
    const momentum = blockMomentum(shortfall, rounds * this.#project.schedule.epochs);
    await addBlockMomentum(engine, before, momentum);
    await rm(folder, { recursive: true });
    return results;
  }
}

/** A new name each time, so that a job left over from a killed run can do no harm. It goes when the process ends. */
async function freshWorkFolder(parent: string): Promise<string> {
  const remove = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  await mkdir(parent, { recursive: true });
  for (const name of await readdir(parent)) if (name.startsWith(WORK)) remove(join(parent, name));
  const folder = await mkdtemp(join(parent, WORK));
  process.on('exit', () => remove(folder));
  return folder;
}
