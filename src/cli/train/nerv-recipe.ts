// What `train` does with a NERV recipe: the data flags take the place of the files that it names.
import { isDeepStrictEqual } from 'node:util';
import { unlessUserError, UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import type { DataFile, Role } from '../../data/config.ts';
import type { Format } from '../../data/files/format.ts';
import { InputFiles } from '../../data/files/input-files.ts';
import { endingOf } from '../../data/files/paths.ts';
import { rowFilesOf } from '../../data/files/row-files.ts';
import { importRecipe } from '../../exchange/recipe/import.ts';
import { type FileRole, type NamedFile, withFreshParameters } from '../../exchange/recipe/types.ts';
import { applyDataOptions, type DataOptions } from '../../node/data-options.ts';
import { withSlashes } from '../../node/specifiers.ts';
import type { Project } from '../../train/project.ts';
import { formatAt } from '../format-at.ts';
import { log } from '../status.ts';
import { mergedFiles } from './recipe-files.ts';

const REMEDIES: Record<FileRole, string> = {
  features: '--feats or --cv-feats',
  labels: '--labels',
  'class-names': '--class-names',
  'htk-config': '--feature-config',
  parameters: '--initialise-missing, for random values',
};

/** A damaged one too, so that it gets the message of its own reader. */
export async function isNervRecipe(path: string, host: FileHost): Promise<boolean> {
  return endingOf(path) === '.lua' || (await formatAt(path, host)) === 'recipe';
}

/** `change` applies the flags that are not about data. Missing files are a fault only if they are still wanted then. */
export async function projectOfNervRecipe(
  path: string,
  options: DataOptions,
  host: FileHost,
  change: (project: Project) => Project,
): Promise<Project> {
  const imported = await importRecipe(path, options.data?.map(withSlashes) ?? [], host);
  const { project: own, notes, missing, missingParameters } = imported;
  for (const note of notes) log(`${path}: ${note}`);

  const bare = { ...own, data: { ...own.data, files: [] } };
  const { data, frontEnd } = await applyDataOptions({ ...options, data: undefined }, bare, 'train', host);
  const isMissing = (file: { path: string }): boolean => missing.some((named) => named.path === file.path);
  // Only HTK's files need a config and a dictionary.
  const isForeign = async (role: Role, format: Format): Promise<boolean> => {
    const first = data.files.find((file) => file.role === role && file.set !== 'cv');
    return first !== undefined && (await formatAt(first.path, host)) !== format;
  };
  const needsConfig = !options.featureConfig && !(await isForeign('features', 'htk-list'));
  const needsDictionary = !(await isForeign('labels', 'mlf'));
  const kept = own.data.files.filter(
    (file) => needsDictionary || file.role !== 'class-names' || !isMissing(file),
  );

  // The recipe's HTK settings go with its list.
  const given = data.files.find(({ role, set }) => role === 'features' && set !== 'cv');
  const keepsHtk =
    !given || !isDeepStrictEqual(frontEnd.htk, own.frontEnd.htk) || (await leadsToHtk(given, host));

  let project = change({
    ...own,
    frontEnd: keepsHtk ? frontEnd : { ...frontEnd, htk: undefined },
    data: { ...data, files: mergedFiles(kept, data.files, isMissing) },
  });
  if (project.start.initialiseMissing) project = withFreshParameters({ project, missing });
  const wanted = [...project.data.files.map((file) => file.path), ...project.start.files];
  requireAll(
    path,
    missing.filter((file) => (file.role === 'htk-config' ? needsConfig : wanted.includes(file.path))),
  );
  const used = project.data.files.filter(({ role }) => role !== 'ignored').map((file) => file.path);
  log(`Files: ${[...new Set([...project.start.files, ...used])].join(', ')}`);
  const hasCv = ({ data: { files } }: Project): boolean => files.some(({ set }) => set === 'cv');
  if (hasCv(own) && !hasCv(project))
    log("The recipe's cv list is left out with its training list. --cv-feats gives another.");
  if (project.start.initialiseMissing && missingParameters.length > 0)
    log(`Initialising ${missingParameters.join(', ')}.`);
  return project;
}

/** Features that cannot be read are for the check to report. */
async function leadsToHtk(row: DataFile, host: FileHost): Promise<boolean> {
  const inputs = new InputFiles(host, [row]);
  const reach = await rowFilesOf(row, inputs).catch(unlessUserError);
  await inputs.close();
  return (reach?.format ?? 'htk') === 'htk';
}

function requireAll(recipe: string, missing: readonly NamedFile[]): void {
  if (missing.length === 0) return;
  throw new UserError(
    [
      `${recipe} names files that are not there. Put them beside it, give their folder with --data, or replace them:`,
      ...missing.map(({ line, path, role }) => `  line ${line}: ${path} (${REMEDIES[role]})`),
    ].join('\n'),
  );
}
