import { z } from 'zod';
import { type Backend, BACKEND_CHOICES } from '../backends/backend.ts';
import { chooseBackend } from '../backends/choose.ts';
import { parse } from '../base/schema.ts';
import type { DataReport } from '../data/check/report.ts';
import { frontEndSchema } from '../data/config.ts';
import type { DataPlan } from '../data/plan/plan.ts';
import { taskOf } from '../data/plan/task.ts';
import { readStart } from '../exchange/start.ts';
import type { Model } from '../inference/model.ts';
import { applyDataOptions } from '../node/data-options.ts';
import { RunControl } from '../train/control.ts';
import type { EpochMetrics, TrainEvent } from '../train/events.ts';
import { loadTrainer, openRunData } from '../train/open-run.ts';
import {
  defaultProject,
  presetFor,
  PRESETS,
  taskOfPreset,
  withLabelsFor,
  withPreset,
  type PresetName,
} from '../train/presets.ts';
import { parseProject, type Project } from '../train/project.ts';
import type { Trainer } from '../train/trainer.ts';
import { withHost } from './host.ts';

/** Each is as the flag of that name. With no data named, the project is on the demo corpus. */
export interface ProjectOptions {
  /** Without one, the labels choose. */
  readonly preset?: PresetName;
  readonly hidden?: readonly number[];
  readonly data?: string[];
  readonly feats?: string[];
  readonly labels?: string[];
  readonly cvFeats?: string[];
  readonly cvLabels?: string[];
  readonly lexicon?: string;
  readonly noise?: string[];
  /** By the id of the question about `data` that each answers. */
  readonly answers?: Readonly<Record<string, string>>;
  readonly frontEnd?: Partial<Project['frontEnd']>;
}

export interface DataCheck {
  readonly plan: DataPlan;
  readonly report: DataReport;
}

export interface TrainOptions {
  readonly backend?: 'auto' | 'webgpu' | 'wasm';
  readonly threads?: number;
  /** Hears the plan and the check's findings, before training starts. */
  readonly onCheck?: (check: DataCheck) => void;
  readonly onEvent?: (event: TrainEvent) => void;
  /** Ends the run early. It then gives the weights as they stand. */
  readonly signal?: AbortSignal;
}

export interface TrainResult extends DataCheck {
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
  lexicon: z.string().optional(),
  noise: paths,
  answers: z.record(z.string(), z.string()).optional(),
  frontEnd: frontEndSchema.prefault({}),
});
const trainOptionsSchema = z.object({
  backend: z.enum(BACKEND_CHOICES).optional(),
  threads: z.int().min(1).optional(),
});

/** A preset fitted to some data. The result is plain JSON, and any of its settings may be changed. */
export async function createProject(options: ProjectOptions = {}): Promise<Project> {
  const { preset, hidden, answers, frontEnd, ...flags } = parse(projectOptionsSchema, options, 'The options');
  return withHost(undefined, async (host) => {
    const given = { ...flags, answer: answers, labelFrom: frontEnd.labelFrom };
    const base = { ...defaultProject(), frontEnd: withLabelsFor(preset, frontEnd) };
    const chosen = await applyDataOptions(given, base, 'train', host, {
      task: preset && taskOfPreset(preset),
    });
    return withPreset(chosen, preset ?? presetFor(await taskOf(chosen.data, chosen.frontEnd, host)), hidden);
  });
}

/** Plans and checks a project's data, as `train` does first. */
export async function check(document: Project): Promise<DataCheck> {
  const project = parseProject(document, 'The project');
  return withHost(undefined, async (host) => {
    const { plan, report, close } = await openRunData(project, await readStart(project, host), host);
    await close();
    return { plan, report };
  });
}

/** Checks the project and its data, and trains. It writes only temporary files, and on WebGPU the tuner's cache. */
export async function train(document: Project, options: TrainOptions = {}): Promise<TrainResult> {
  const project = parseProject(document, 'The project');
  const { backend: choice = 'auto', threads } = parse(trainOptionsSchema, options, 'The options');
  return withHost(threads, async (host) => {
    const start = await readStart(project, host);
    const dataset = await openRunData(project, start, host);
    const { plan, report } = dataset;
    let backend: Backend | undefined;
    try {
      options.onCheck?.({ plan, report });
      backend = await chooseBackend(choice, host);
      return { plan, report, ...(await run(await loadTrainer(project, start, dataset, backend), options)) };
    } finally {
      backend?.dispose();
      await dataset.close();
    }
  });
}

async function run(
  trainer: Trainer,
  { onEvent, signal }: TrainOptions,
): Promise<Omit<TrainResult, keyof DataCheck>> {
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
