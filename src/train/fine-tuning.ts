import { UNKNOWN } from '../data/class-names.ts';
import { type Model, shapeOf } from '../inference/model.ts';
import { withOutputLayer } from '../network/output-layer.ts';
import { type PresetName, PRESETS } from './presets.ts';
import { parseProject, type Project, PROJECT_VERSION } from './project.ts';

const FINE_TUNING = {
  update: { rule: 'adamw', learningRate: 0.0005, weightDecay: 0 },
  schedule: { kind: 'halving' },
} as const;

/** A recogniser or a keyword detector goes on as its preset trains, with its augmentation, at a third of the rate. */
function fineTuningOfPreset({
  update,
  schedule,
  batching,
  augmentation,
}: (typeof PRESETS)[PresetName]): object {
  return {
    update: { ...update, learningRate: update.learningRate! / 3 },
    schedule,
    batching,
    augmentation,
  };
}

/** With the update rule and schedule of fine-tuning: those of training from scratch would undo a model. */
export function withFineTuningDefaults(project: Project): Project {
  const { update, schedule } = project;
  return {
    ...project,
    update: { ...update, ...FINE_TUNING.update },
    schedule: { ...schedule, ...FINE_TUNING.schedule },
  };
}

/**
 * A project, with no data yet, that goes on from the model in `files`, with a new output layer if that has none. An
 * epoch that makes a classifier of frames worse is rolled back.
 */
export function fineTuningProject(model: Model, files: readonly string[]): Project {
  const { graph, frontEnd, split } = model;
  const completed = withOutputLayer(graph, shapeOf(model));
  const own = model.vocabulary ? 'recogniser' : model.classes.names?.[0] === UNKNOWN && 'keywords';
  const project = {
    version: PROJECT_VERSION,
    data: { validation: split },
    frontEnd,
    graph: completed ?? graph,
    start: { files, initialiseMissing: completed !== undefined },
    ...(own ? fineTuningOfPreset(PRESETS[own]) : FINE_TUNING),
  };
  return parseProject(project, files.join(' and '));
}
