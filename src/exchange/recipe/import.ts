import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { type DataFile, MAIN_STREAM } from '../../data/config.ts';
import { withBundles } from '../../data/files/bundle-host.ts';
import { stemOf } from '../../data/files/paths.ts';
import { analyse } from '../../network/analyse.ts';
import { parseProject, PROJECT_VERSION } from '../../train/project.ts';
import { FileFinder } from './find-files.ts';
import { dataFilesOf, htkSettingsOf, noteReaders } from './import-data.ts';
import { decaysWeights, missingParametersOf, openRepository } from './import-parameters.ts';
import { parseRecipe } from './lua/parse.ts';
import { Reading } from './lua/reading.ts';
import { RecipeFault } from './lua/values.ts';
import { type Plan, readPlan } from './plan.ts';
import type { ImportedRecipe } from './types.ts';

const MAX_NOTES = 50;

/**
 * Reads a NERV recipe as a project, without running it. Files that are not where it says are looked for among
 * `otherPaths`, which may be folders and bundles, and beside it.
 */
export async function importRecipe(
  path: string,
  otherPaths: readonly string[],
  files: FileHost,
): Promise<ImportedRecipe> {
  const host = withBundles(files);
  try {
    return await read(path, otherPaths, host);
  } catch (error) {
    if (!(error instanceof RecipeFault)) throw error;
    throw new UserError(`${path}${error.line === undefined ? '' : `, line ${error.line}`}: ${error.message}`);
  } finally {
    if (host !== files) await host.close();
  }
}

async function read(path: string, otherPaths: readonly string[], host: FileHost): Promise<ImportedRecipe> {
  const reading = new Reading();
  const plan = readPlan(await parseRecipe(await host.open(path)), reading);
  const { graph, shape, uses, rates, batching } = plan;
  checkGraph(plan);

  const finder = await FileFinder.among(path, otherPaths, host);
  const repository = await openRepository(uses, finder, host);
  const missingParameters = missingParametersOf(uses, repository);
  const decays = rates && rates.weightDecay > 0 && decaysWeights(uses, repository, reading);
  const rows = await dataFilesOf(plan, finder);
  const frontEnd = await htkSettingsOf(plan, finder, host);
  noteReaders(plan, frontEnd, reading);
  // The lists find their files among these.
  const others = otherPaths
    .filter((other) => !rows.some((row) => row.path === other))
    .map((other): DataFile => ({ path: other, role: 'ignored', set: 'all', stream: MAIN_STREAM }));

  const document = {
    version: PROJECT_VERSION,
    name: stemOf(path).slice(0, 200),
    data: { files: [...rows, ...others], validation: { splitBy: 'none' } },
    frontEnd,
    graph,
    start: { files: repository.files },
    update: { rule: 'nerv', ...rates, weightDecay: decays ? rates.weightDecay : 0 },
    schedule: { kind: 'nerv', epochs: plan.experiment.style === 'flat' ? 1 : 20 },
    batching,
  };
  const notes = [...reading.notes];
  if (notes.length > MAX_NOTES)
    notes.splice(MAX_NOTES, Infinity, `There are ${notes.length - MAX_NOTES} more notes.`);
  return { project: parseProject(document, path), shape, notes, missing: finder.missing, missingParameters };
}

/** What our own layers refuse, at the line of the layer that they came from. */
function checkGraph({ graph, shape, origins, experiment }: Plan): void {
  const [fault] = analyse(graph, shape).faults;
  if (fault)
    throw new RecipeFault((origins.get(fault.layer ?? '') ?? experiment.network).line, fault.message);
}
