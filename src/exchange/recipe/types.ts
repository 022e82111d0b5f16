// What importing a recipe gives. All of it can be sent between threads.
import type { DataShape } from '../../network/definition.ts';
import type { Project } from '../../train/project.ts';

export type FileRole = 'features' | 'labels' | 'class-names' | 'htk-config' | 'parameters';

/** A file as a recipe names it. */
export interface NamedFile {
  readonly path: string;
  readonly role: FileRole;
  readonly line: number;
}

export interface ImportedRecipe {
  /** A missing file keeps the path that the recipe gives it, so that the project cannot run without it. */
  readonly project: Project;
  /** The widths that the recipe states for its data. */
  readonly shape: DataShape;
  /** Where the project and the recipe differ, and what was passed over. */
  readonly notes: readonly string[];
  readonly missing: readonly NamedFile[];
  /** The ids of the parameters that no file holds. */
  readonly missingParameters: readonly string[];
}

/** The project for a user who agrees that missing parameters are initialised. */
export function withFreshParameters({
  project,
  missing,
}: Pick<ImportedRecipe, 'project' | 'missing'>): Project {
  const files = project.start.files.filter((file) => !missing.some(({ path }) => path === file));
  return { ...project, start: { files, initialiseMissing: true } };
}
