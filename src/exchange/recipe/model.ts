// Models whose graph comes from elsewhere than their chunk files: from a recipe, or from a proposal.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { readClassNames } from '../../data/class-names.ts';
import { type FrontEnd, frontEndSchema } from '../../data/config.ts';
import { openIfThere } from '../../data/drop/locate.ts';
import { listChunks } from '../../formats/nerv/list.ts';
import type { DataShape } from '../../network/definition.ts';
import type { Graph } from '../../network/graph.ts';
import type { Parameters } from '../../network/initialise.ts';
import { assembleModel, describeModel, type Model } from '../../train/model.ts';
import { isDescribed } from '../nerv-model.ts';
import { importRecipe } from './import.ts';
import { type Proposal, proposeGraph } from './propose.ts';
import { withFreshParameters } from './types.ts';

export interface GraphChoice {
  /** Opens chunk files that describe no network with the graph that is proposed for them. */
  readonly acceptGraph?: boolean;
  /** The frames on each side, in place of the proposal's guess. */
  readonly context?: number;
}

/** Show the proposal, and open the files again with `acceptGraph` if the user agrees. */
export class UnconfirmedGraph extends UserError {
  readonly proposal: Proposal;

  constructor(origin: string, proposal: Proposal) {
    const steps = proposal.steps.map((step) => `  ${step}`);
    super(
      [
        `There is no graph in ${origin}. Shapes, types and names suggest this one:`,
        ...steps,
        ...proposal.doubts,
      ].join('\n'),
    );
    this.proposal = proposal;
  }
}

/** Undefined for our own chunk files, which describe their network. */
export async function proposedModel(
  sources: readonly ByteSource[],
  { acceptGraph, context }: GraphChoice,
  read: () => Promise<Parameters>,
): Promise<Model | undefined> {
  const headers = (await Promise.all(sources.map(listChunks))).flat();
  if (isDescribed(headers)) return undefined;
  const origin = sources.map(({ name }) => name).join(' and ');
  const proposal = proposeGraph(headers, origin, context);
  if (!acceptGraph) throw new UnconfirmedGraph(origin, proposal);
  return assemble(proposal.graph, frontEndSchema.parse({}), proposal.shape, undefined, await read(), origin);
}

/** A recipe's network with the parameters that `read` gives for its files.  */
export async function recipeModel(
  path: string,
  files: FileHost,
  read: (paths: readonly string[]) => Promise<Parameters>,
): Promise<Model> {
  const { project, shape, missing, missingParameters } = await importRecipe(path, [], files);
  const parameters = await read(withFreshParameters({ project, missing }).start.files);
  const lacking = missingParameters.filter((id) => !parameters.has(id));
  const lost = missing.find(
    ({ role }) => role === 'htk-config' || (role === 'parameters' && lacking.length > 0),
  );
  if (lost)
    throw new UserError(`${path}, line ${lost.line}: ${lost.path} is not there. Put it beside the recipe.`);
  if (lacking.length > 0)
    throw new UserError(`${path}: no file holds ${lacking.join(', ')}. Add the one that does.`);
  const dictionary = project.data.files.find(({ role }) => role === 'class-names');
  const source = dictionary && (await openIfThere(files, dictionary.path));
  const names = source && (await readClassNames(source));
  if (names && names.length > shape.classes) {
    throw new UserError(
      `${source.name} names ${names.length} classes, but the network of ${path} has ${shape.classes}. Use its own dictionary.`,
    );
  }
  return assemble(project.graph, project.frontEnd, shape, names, parameters, path);
}

function assemble(
  graph: Graph,
  frontEnd: FrontEnd,
  { streams, classes }: DataShape,
  names: string[] | undefined,
  parameters: Parameters,
  origin: string,
): Model {
  const model = { graph, frontEnd, streams, classes: { count: names?.length ?? classes, names }, parameters };
  return assembleModel(describeModel(model), parameters, origin);
}
