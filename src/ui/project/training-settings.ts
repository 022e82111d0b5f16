import type { Project } from '../../train/project.ts';

type TrainingSettings = Pick<Project, 'criterion' | 'update' | 'schedule' | 'batching' | 'augmentation'>;

/** How a network is trained, whatever its graph, data, seed and kernels. */
export function trainingSettingsOf(project: Project): TrainingSettings {
  const { criterion, update, schedule, batching, augmentation } = project;
  return { criterion, update, schedule, batching, augmentation };
}

/** Without the kernels of an earlier run, which are for one adapter, and name it. */
export function unpinned(project: Project): Project {
  return { ...project, compute: { precision: project.compute.precision } };
}
