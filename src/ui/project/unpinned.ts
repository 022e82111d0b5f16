import type { Project } from '../../train/project.ts';

/** Without the kernels of an earlier run, which are for one adapter, and name it. */
export function unpinned(project: Project): Project {
  return { ...project, compute: { precision: project.compute.precision } };
}
