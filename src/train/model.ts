import { z } from 'zod';
import { UserError } from '../base/errors.ts';
import { parseVersioned } from '../base/schema.ts';
import { frontEndSchema, type FrontEnd } from '../data/config.ts';
import type { Classes, Dataset } from '../data/types.ts';
import { parametersOf, resolveNetwork } from '../network/analyse.ts';
import { MAX_WIDTH, type DataShape } from '../network/definition.ts';
import { graphSchema, type Graph } from '../network/graph.ts';
import type { Parameters } from '../network/initialise.ts';

/** A trained network with all that is needed to apply it. */
export interface Model {
  readonly graph: Graph;
  readonly frontEnd: FrontEnd;
  readonly streams: DataShape['streams'];
  readonly classes: Classes;
  readonly parameters: Parameters;
}

const MODEL_VERSION = 1;
const width = z.int().min(1).max(MAX_WIDTH);

const descriptionSchema = z.strictObject({
  version: z.literal(MODEL_VERSION),
  graph: graphSchema,
  frontEnd: frontEndSchema,
  streams: z.array(z.strictObject({ name: z.string(), width })),
  classes: z.strictObject({ count: width, names: z.array(z.string()).optional() }),
});

export function shapeOf({ streams, classes }: Pick<Dataset | Model, 'streams' | 'classes'>): DataShape {
  return { streams: streams.map(({ name, width }) => ({ name, width })), classes: classes.count };
}

/** All but the parameters, as JSON can hold it. */
export function describeModel({ graph, frontEnd, streams, classes }: Model): object {
  return { version: MODEL_VERSION, graph, frontEnd, streams, classes };
}

/** Joins a stored description with stored matrices, checking each against the other. */
export function assembleModel(stored: unknown, parameters: Parameters, origin: string): Model {
  const { graph, frontEnd, streams, classes } = parseVersioned(
    descriptionSchema,
    MODEL_VERSION,
    stored,
    origin,
  );
  const wanted = parametersOf(resolveNetwork(graph, shapeOf({ streams, classes })));
  for (const { id, rows, cols, role } of wanted) {
    const matrix = parameters.get(id);
    if (!matrix) {
      const remedy =
        role === 'constant' ? "Keep transform.nerv beside it, or name the run's folder." : 'Export it again.';
      throw new UserError(`${origin} lacks the parameter "${id}". ${remedy}`);
    }
    if (matrix.rows !== rows || matrix.cols !== cols) {
      const sizes = `${matrix.rows} × ${matrix.cols}, but its layer needs ${rows} × ${cols}`;
      throw new UserError(`${origin}: "${id}" is ${sizes}. Use the files of one run.`);
    }
  }
  return {
    graph,
    frontEnd,
    streams,
    classes,
    parameters: new Map(wanted.map(({ id }) => [id, parameters.get(id)!])),
  };
}
