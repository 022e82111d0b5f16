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
import { planOf, type Workload } from './plan.ts';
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
    const workloads = Object.entries(program).flatMap(([list, ops]) => {
      const half = options.mixed?.lists.includes(list) ?? false;
      return ops.filter((op) => op.kind === 'gemm').map((op) => ({ op, half }));
    });
    const key = this.#cacheKey();
    // A cache that cannot be read or written costs only time.
    const cached = cachedSchema.parse(await this.#cache?.get(key).catch(() => undefined));
    const known = [this.#own(options), cached];
    const sources = (await this.#stillRight(workloads, known)) ? known : [];
    const open = workloads.filter((workload) => !this.#find(workload, sources));
    if (open.length > 0) {
      const { settled, guessed } = await tune(this.#gpu, open);
      sources.push(settled, guessed);
      await this.#cache?.set(key, { ...cached, ...settled }).catch(() => {});
    }
    const gemms = workloads.map((workload) => [
      shapeName(workload.op, workload.half),
      this.#find(workload, sources)!.name,
    ]);
    return { adapter: adapterName(this.#adapter), gemms: Object.fromEntries(gemms) };
  }

  load(program: Program, options: LoadOptions): Promise<Executor> {
    const { pipelines, abilities } = this.#gpu;
    const plan = planOf(
      program,
      abilities,
      (workload) =>
        this.#find(workload, [this.#own(options)]) ?? untunedFor(workload.op, this.#candidates(workload)),
      options.mixed,
    );
    return GpuExecutor.load(pipelines, plan);
  }

  /** Subgroup matrices are experimental: what was right in one version of a browser may not compile in the next. */
  async #stillRight(workloads: readonly Workload[], sources: readonly Choices[]): Promise<boolean> {
    const doubted = workloads.flatMap((workload) => {
      const candidate = this.#find(workload, sources);
      return candidate?.matrices ? { ...workload, candidate } : [];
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
  #find(workload: Workload, sources: readonly Choices[]): Candidate | undefined {
    const candidates = this.#candidates(workload);
    return sources.flatMap((choices) =>
      candidates.filter(({ name }) => name === choices[shapeName(workload.op, workload.half)]),
    )[0];
  }

  #candidates({ op, half }: Workload): Candidate[] {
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
