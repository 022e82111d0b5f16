// A run of the page, as the command line repeats it.
import type { BackendChoice } from '../../backends/backend.ts';
import { shellWord } from '../../base/shell.ts';
import { fileNameOf } from '../../data/files/paths.ts';
import type { Project } from '../../train/project.ts';

/** The page puts each drop in a numbered folder of its own making. */
const SHELF = /^\d+\//;

/**
 * The project for a folder that holds what was dropped, and the names that must be in that folder. The numbered
 * folders stay only if two drops used one name.
 */
export function besideItsFiles(run: Project): { project: Project; names: string[] } {
  // These are the page's own notes.
  const project = { ...run, lineage: undefined, start: { ...run.start, demands: undefined } };
  const { data, start } = project;
  const paths = [...data.files.map(({ path }) => path), ...start.files];
  const dropped = [
    ...new Set(paths.filter((path) => SHELF.test(path)).map((path) => path.split('/', 2).join('/'))),
  ];
  const names = dropped.map((path) => path.replace(SHELF, ''));
  if (new Set(names).size < names.length) return { project, names: dropped };
  const bare = (path: string): string => path.replace(SHELF, '') || '.';
  const files = data.files.map(({ path, searchIn, ...rest }) => ({
    path: bare(path),
    ...rest,
    ...(searchIn && { searchIn: bare(searchIn) }),
  }));
  return {
    project: { ...project, data: { ...data, files }, start: { ...start, files: start.files.map(bare) } },
    names,
  };
}

/** The name to save the project under, and the command for a POSIX shell. */
export function commandFor({ name }: Project, backend: BackendChoice): { file: string; command: string } {
  const stem = fileNameOf(name || 'project');
  // With ./ in front, no name can be taken for a flag or a preset.
  const words = ['nerv-studio', 'train', `./${stem}.json`, '--out', `./${stem}-run`];
  if (backend !== 'auto') words.push('--backend', backend);
  return { file: `${stem}.json`, command: words.map(shellWord).join(' ') };
}
