import type { Model } from './model.ts';
import { parseProject, type Project, PROJECT_VERSION } from './project.ts';

/** A project, with no data yet, that goes on from the model in `files`. An epoch that makes it worse is rolled back. */
export function fineTuningProject({ graph, frontEnd }: Model, files: readonly string[]): Project {
  const project = {
    version: PROJECT_VERSION,
    frontEnd,
    graph,
    start: { files },
    update: { rule: 'adamw', learningRate: 0.0005, weightDecay: 0 },
    schedule: { kind: 'halving' },
  };
  return parseProject(project, files.join(' and '));
}
