import { type Model, shapeOf } from '../inference/model.ts';
import { withOutputLayer } from '../network/output-layer.ts';
import { parseProject, type Project, PROJECT_VERSION } from './project.ts';

const FINE_TUNING = {
  update: { rule: 'adamw', learningRate: 0.0005, weightDecay: 0 },
  schedule: { kind: 'halving' },
} as const;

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
 * epoch that makes it worse is rolled back.
 */
export function fineTuningProject(model: Model, files: readonly string[]): Project {
  const { graph, frontEnd, split } = model;
  const completed = withOutputLayer(graph, shapeOf(model));
  const project = {
    version: PROJECT_VERSION,
    data: { validation: split },
    frontEnd,
    graph: completed ?? graph,
    start: { files, initialiseMissing: completed !== undefined },
    ...FINE_TUNING,
  };
  return parseProject(project, files.join(' and '));
}
