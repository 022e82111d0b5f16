import { z } from 'zod';
import { BACKEND_CHOICES } from '../backends/backend.ts';
import { chooseBackend } from '../backends/choose.ts';
import { parse } from '../base/schema.ts';
import { applyDataOptions } from '../cli/data-options.ts';
import { createNodeHost } from '../cli/host.ts';
import { openDataset } from '../data/dataset.ts';
import { readStart } from '../exchange/start.ts';
import { RunControl } from '../train/control.ts';
import type { EpochMetrics, TrainEvent } from '../train/events.ts';
import type { Model } from '../inference/model.ts';
import { DEFAULT_PRESET, defaultProject, PRESETS, withPreset, type PresetName } from '../train/presets.ts';
import { parseProject, type Project } from '../train/project.ts';
import { usesLattices } from '../train/sequence/criterion.ts';
import { Trainer } from '../train/trainer.ts';

/** Each is as the flag of that name. With no data named, the project is on the demo corpus. */
export interface ProjectOptions {
  readonly preset?: PresetName;
  readonly hidden?: readonly number[];
  readonly data?: string[];
  readonly feats?: string[];
  readonly labels?: string[];
  readonly cvFeats?: string[];
  readonly cvLabels?: string[];
}

export interface TrainOptions {
  readonly backend?: 'auto' | 'webgpu' | 'wasm';
  readonly threads?: number;
  readonly onEvent?: (event: TrainEvent) => void;
  /** Ends the run early. It then gives the weights as they stand. */
  readonly signal?: AbortSignal;
}

export interface TrainResult {
  readonly model: Model;
  readonly epochs: EpochMetrics[];
}

// A caller in plain JavaScript has no types to stop a mistake.
const paths = z.array(z.string()).optional();
const projectOptionsSchema = z.strictObject({
  preset: z.enum(Object.keys(PRESETS) as PresetName[]).optional(),
  hidden: z.array(z.int().min(1)).optional(),
  data: paths,
  feats: paths,
  labels: paths,
  cvFeats: paths,
  cvLabels: paths,
});
const trainOptionsSchema = z.object({
  backend: z.enum(BACKEND_CHOICES).optional(),
  threads: z.int().min(1).optional(),
});

/** A preset fitted to some data. The result is plain JSON, and any of its settings may be changed. */
export async function createProject(options: ProjectOptions = {}): Promise<Project> {
  const { preset = DEFAULT_PRESET, hidden, ...flags } = parse(projectOptionsSchema, options, 'The options');
  const host = createNodeHost();
  try {
    const demo = defaultProject();
    const choice = await applyDataOptions(flags, demo, 'train', host);
    return withPreset(choice, preset, hidden);
  } finally {
    host.close();
  }
}

/** Checks the project and its data, and trains. It writes only temporary files, and on WebGPU the tuner's cache. */
export async function train(document: Project, options: TrainOptions = {}): Promise<TrainResult> {
  const project = parseProject(document, 'The project');
  const { backend: choice = 'auto', threads } = parse(trainOptionsSchema, options, 'The options');
  const host = createNodeHost(threads);
  const backend = await chooseBackend(choice, host);
  try {
    const { parameters, demands } = await readStart(project, host);
    const dataset = await openDataset(project.data, project.frontEnd, host, {
      lattices: usesLattices(project.criterion),
      ...demands,
    });
    try {
      return await run(await Trainer.prepare(project, dataset, backend, parameters), options);
    } finally {
      await dataset.close();
    }
  } finally {
    backend.dispose();
    host.close();
  }
}

async function run(trainer: Trainer, { onEvent, signal }: TrainOptions): Promise<TrainResult> {
  const control = new RunControl();
  const stop = (): void => control.stop();
  if (signal?.aborted) stop();
  signal?.addEventListener('abort', stop);
  const epochs: EpochMetrics[] = [];
  try {
    await trainer.run(control, (event) => {
      onEvent?.(event);
      if (event.kind !== 'epoch') return;
      const { kind: _, ...metrics } = event;
      epochs.push(metrics);
    });
  } finally {
    signal?.removeEventListener('abort', stop);
  }
  return { model: await trainer.model(), epochs };
}
