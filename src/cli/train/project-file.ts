import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf, UserError } from '../../base/errors.ts';
import { DEMO_PREFIX } from '../../base/host.ts';
import { formatBytes } from '../../base/units.ts';
import { decodeText } from '../../formats/text.ts';
import { withSlashes } from '../../node/specifiers.ts';
import { parseProject, type Project } from '../../train/project.ts';

const MAX_PROJECT_BYTES = 64e6;

/** A project file's relative paths start at its own folder. */
export async function readProject(path: string): Promise<Project> {
  const advice = 'Name a project .json or a NERV recipe, or leave it out for the default network.';
  if (!existsSync(path)) throw new UserError(`${path}: no such file. ${advice}`);
  const info = await stat(path);
  if (info.isDirectory()) throw new UserError(`${path} is a folder. ${advice} Data goes after --data.`);
  if (info.size > MAX_PROJECT_BYTES) {
    throw new UserError(`${path} is over ${formatBytes(MAX_PROJECT_BYTES)}, so it is no project. ${advice}`);
  }
  const text = decodeText(await readFile(path));
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch (error) {
    throw new UserError(`${path} is not JSON (${messageOf(error)}). ${advice}`);
  }
  return withAbsolutePaths(parseProject(document, path), dirname(path));
}

export function withAbsolutePaths(project: Project, base: string): Project {
  const absolute = (path: string): string =>
    path === '-' || path.startsWith(DEMO_PREFIX) ? path : withSlashes(resolve(base, path));
  return {
    ...project,
    data: {
      ...project.data,
      files: project.data.files.map((file) => ({ ...file, path: absolute(file.path) })),
    },
    start: { ...project.start, files: project.start.files.map(absolute) },
  };
}
