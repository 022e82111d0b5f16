// Models whose graph comes from elsewhere than their chunk files: from a recipe, or from a proposal.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { readClassNames } from '../../data/class-names.ts';
import { frontEndSchema } from '../../data/config.ts';
import { openIfThere } from '../../data/files/locate.ts';
import type { ChunkHeader } from '../../formats/nerv/list.ts';
import { assembleModel, describeModel, type Model, shapeOf } from '../../inference/model.ts';
import { contextOf, resolveNetwork } from '../../network/analyse.ts';
import type { Parameters } from '../../network/initialise.ts';
import { namesOf, readRepository, storedDescription } from '../repository.ts';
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
        `${origin}: the model is not fully described. This graph is proposed:`,
        ...steps,
        ...proposal.doubts,
      ].join('\n'),
    );
    this.proposal = proposal;
  }
}

/** For chunk files that describe no network. */
export async function proposedModel(
  sources: readonly ByteSource[],
  headers: readonly ChunkHeader[],
  { acceptGraph, context }: GraphChoice,
): Promise<Model> {
  const origin = namesOf(sources);
  const proposal = proposeGraph(headers, origin, context);
  if (!acceptGraph) throw new UnconfirmedGraph(origin, proposal);
  const { graph, shape } = proposal;
  const description = {
    graph,
    frontEnd: frontEndSchema.parse({}),
    streams: shape.streams,
    classes: { count: shape.classes },
  };
  return assembleModel(describeModel(description), await readRepository(sources), origin);
}

/** For a model of ours that has lost its class names on the way through NERV. */
export async function namelessModel(
  sources: readonly ByteSource[],
  json: string,
  { acceptGraph, context }: GraphChoice,
): Promise<Model> {
  const origin = namesOf(sources);
  const model = assembleModel(storedDescription(json, origin), await readRepository(sources), origin);
  const shape = shapeOf(model);
  const network = resolveNetwork(model.graph, shape);
  const own = Math.max(...Object.values(contextOf(network)));
  if (context !== undefined && context !== own)
    throw new UserError(`${origin} records a context of ${own}, which cannot be changed.`);
  if (acceptGraph) return model;
  throw new UnconfirmedGraph(origin, {
    graph: model.graph,
    shape,
    context: own,
    contexts: [own],
    steps: network.map(({ layer, definition }) => `${definition.title}: ${layer.id}`),
    doubts: [
      'The graph and the front end are recorded, but the class names are cut short, as when NERV saves a model. The classes go by their numbers.',
    ],
  });
}

/** A recipe's network with the parameters that `read` gives for its files. */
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
  const { graph, frontEnd } = project;
  const classes = { count: names?.length ?? shape.classes, names };
  return assembleModel(describeModel({ graph, frontEnd, streams: shape.streams, classes }), parameters, path);
}
