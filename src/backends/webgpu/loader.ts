// Loads programs on one device, with the kernels that a run brings, that the cache holds or that the tuner finds.
import { z } from 'zod';
import type { Cache } from '../../base/host.ts';
import { groupsOf } from '../../base/lists.ts';
import type { Executor, Kernels, LoadOptions } from '../backend.ts';
import type { Program } from '../ops.ts';
import { adapterName, type Abilities } from './adapter.ts';
import { checkerFor } from './check.ts';
import { GpuExecutor } from './executor.ts';
import { Pipelines } from './pipelines.ts';
import { planOf, type Job } from './plan.ts';
import { candidatesFor, shapeName, tilingsFor, untunedFor, type Candidate } from './tilings.ts';
import type { Gpu } from './trial.ts';
import { tune, type Choices } from './tuner.ts';

/** Count it up when the kernels, or the way of timing them, change enough to change the choices. */
const CACHE_NAME = 'kernels 2';
const cachedSchema = z.record(z.string(), z.string()).catch({});

export class Loader {
  readonly #gpu: Gpu;
  readonly #adapter: GPUAdapter;
  readonly #cache?: Cache;

  constructor(adapter: GPUAdapter, device: GPUDevice, abilities: Abilities, cache?: Cache) {
    this.#gpu = { pipelines: new Pipelines(device), abilities };
    this.#adapter = adapter;
    this.#cache = cache;
  }

  async tune(program: Program, options: LoadOptions): Promise<Kernels> {
    const jobs = Object.entries(program).flatMap(([list, ops]) => {
      const half = options.mixed?.lists.includes(list) ?? false;
      return ops.filter((op) => op.kind === 'gemm').map((op) => ({ op, half }));
    });
    const key = this.#cacheKey();
    // A cache that cannot be read or written costs only time.
    const cached = cachedSchema.parse(await this.#cache?.get(key).catch(() => undefined));
    const known = [this.#own(options), cached];
    const sources = (await this.#stillRight(jobs, known)) ? known : [];
    const open = jobs.filter((job) => !this.#find(job, sources));
    if (open.length > 0) {
      const { settled, guessed } = await tune(this.#gpu, open);
      sources.push(settled, guessed);
      await this.#cache?.set(key, { ...cached, ...settled }).catch(() => {});
    }
    const gemms = jobs.map((job) => [shapeName(job.op, job.half), this.#find(job, sources)!.name]);
    return { adapter: adapterName(this.#adapter), gemms: Object.fromEntries(gemms) };
  }

  load(program: Program, options: LoadOptions): Promise<Executor> {
    const { pipelines, abilities } = this.#gpu;
    const plan = planOf(
      program,
      abilities,
      (job) => this.#find(job, [this.#own(options)]) ?? untunedFor(job.op, this.#candidates(job)),
      options.mixed,
    );
    return GpuExecutor.load(pipelines, plan);
  }

  /** Subgroup matrices are experimental: what was right in one version of a browser may not compile in the next. */
  async #stillRight(jobs: readonly Job[], sources: readonly Choices[]): Promise<boolean> {
    const doubted = jobs.flatMap((job) => {
      const candidate = this.#find(job, sources);
      return candidate?.matrices ? { ...job, candidate } : [];
    });
    if (doubted.length === 0) return true;
    const check = checkerFor(this.#gpu);
    const distinct = groupsOf(doubted, ({ op, half, candidate }) => `${op.form} ${half} ${candidate.name}`);
    const faults = distinct.map(([{ op, half, candidate }]) => check(candidate, op.form, half));
    return !(await Promise.all(faults)).some(Boolean);
  }

  /** Another adapter's choices say nothing about this one. */
  #own({ kernels }: LoadOptions): Choices {
    return kernels?.adapter === adapterName(this.#adapter) ? kernels.gemms : {};
  }

  /** The first of the sources' choices that this adapter can run. */
  #find(job: Job, sources: readonly Choices[]): Candidate | undefined {
    const candidates = this.#candidates(job);
    return sources.flatMap((choices) =>
      candidates.filter(({ name }) => name === choices[shapeName(job.op, job.half)]),
    )[0];
  }

  #candidates({ op, half }: Job): Candidate[] {
    const { abilities } = this.#gpu;
    return candidatesFor(op, abilities, tilingsFor(abilities, half));
  }

  /** A new driver, a flag or a new set of tilings each start afresh. */
  #cacheKey(): string {
    const { device, description } = this.#adapter.info;
    const tilings = [false, true].map((half) =>
      tilingsFor(this.#gpu.abilities, half).map(({ name }) => name),
    );
    return [CACHE_NAME, adapterName(this.#adapter), device, description, ...tilings].join(' | ');
  }
}
