import { z } from 'zod';
import { UserError } from '../base/errors.ts';
import { rowOf } from '../base/matrix.ts';
import { parseVersioned } from '../base/schema.ts';
import { frontEndSchema, type FrontEnd, MAIN_STREAM, splitSchema, type SplitRule } from '../data/config.ts';
import type { Vocabulary } from '../data/text/vocabulary.ts';
import type { Classes, Dataset } from '../data/types.ts';
import type { ClipVerdict } from '../engine/totals.ts';
import { parametersOf, resolveNetwork, type Network } from '../network/analyse.ts';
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
  /** The frames of each class in the training set: its priors. */
  readonly classCounts?: Float32Array;
  /** How its cv set was split off, if it was, so that the same data gives the same set again. */
  readonly split?: SplitRule;
  /** Of a recogniser, whose classes are its tokens. */
  readonly vocabulary?: Vocabulary;
  /** The least score, from 0 to 1, at which a keyword is detected. */
  readonly threshold?: number;
  /** Set if its run ended on all the data, so that the cv set which `split` gives is not held out from it. */
  readonly finishedOnAll?: boolean;
  /** Then, with one label a recording: how each clip of that set fared while it was still held out. */
  readonly heldOut?: readonly ClipVerdict[];
}

export type Description = Omit<Model, 'parameters' | 'classCounts'>;

const MODEL_VERSION = 1;
const width = z.int().min(1).max(MAX_WIDTH);

export const classesSchema = z.strictObject({ count: width, names: z.array(z.string()).optional() });

export const vocabularySchema = z
  .strictObject({
    units: z.enum(['letters', 'phones']),
    words: z.array(z.string().min(1)),
    counts: z.array(z.number().min(0)),
    pronunciations: z.array(z.array(z.string())).optional(),
  })
  .refine(
    ({ words, counts, pronunciations = words }) =>
      counts.length === words.length && pronunciations.length === words.length,
    'its lists differ in length',
  );

const classNumber = z.int().min(0);
const verdictSchema = z.strictObject({
  label: classNumber,
  seconds: z.number(),
  guess: classNumber,
  keyword: classNumber,
  score: z.number(),
});

const descriptionSchema = z.strictObject({
  version: z.literal(MODEL_VERSION),
  graph: graphSchema,
  frontEnd: frontEndSchema,
  streams: z.array(z.strictObject({ name: z.string(), width })),
  classes: classesSchema,
  split: splitSchema.optional(),
  vocabulary: vocabularySchema.optional(),
  threshold: z.number().min(0).max(1).optional(),
  finishedOnAll: z.boolean().optional(),
  heldOut: z.array(verdictSchema).optional(),
});

export function shapeOf({ streams, classes }: Pick<Dataset | Model, 'streams' | 'classes'>): DataShape {
  return { streams: streams.map(({ name, width }) => ({ name, width })), classes: classes.count };
}

/** What labelled data must fit: the model's classes, in their order, and the widths of its streams. */
export function demandsOf({ classes, streams }: Description): {
  classes: Classes;
  widths: Record<string, number>;
} {
  return { classes, widths: Object.fromEntries(streams.map(({ name, width }) => [name, width])) };
}

/** The names of the streams that a graph takes. */
export function streamsReadBy({ layers }: Graph): string[] {
  return layers.flatMap(({ type, options }) => {
    if (type === 'graph') return streamsReadBy(options as Graph);
    return type === 'features' ? String(options.stream ?? MAIN_STREAM) : [];
  });
}

/** The widths of those of a model's streams that a graph takes. */
export function widthsRead(graph: Graph, { streams }: Description): Record<string, number> {
  const read = streamsReadBy(graph);
  return Object.fromEntries(
    streams.flatMap(({ name, width }) => (read.includes(name) ? [[name, width]] : [])),
  );
}

export function scoresNotFinite(): UserError {
  return new UserError(
    'The model gives scores that are not finite numbers. Check that its training did not diverge, and its parameters with "info".',
  );
}

/** Refuses a model that is no recogniser. */
export function vocabularyOf({ vocabulary }: Description): Vocabulary {
  if (vocabulary) return vocabulary;
  throw new UserError(
    'This model is no recogniser: it was not trained on transcripts. Train one with the preset "recogniser".',
  );
}

/** Its description, as JSON can hold it. */
export function describeModel(model: Description): object {
  const { graph, frontEnd, streams, classes, split, vocabulary, threshold, finishedOnAll, heldOut } = model;
  return {
    version: MODEL_VERSION,
    graph,
    frontEnd,
    streams,
    classes,
    split,
    vocabulary,
    threshold,
    finishedOnAll,
    heldOut,
  };
}

/** The id under which the class counts are stored beside the parameters. No parameter's default id is like it. */
export const CLASS_COUNTS = 'class-counts';

/** Its parameters, and the priors that belong with them: what is stored, and what a run that goes on from it is given. */
export function startingValues({ parameters, classCounts: data }: Model): Parameters {
  return data ? new Map(parameters).set(CLASS_COUNTS, rowOf(data)) : parameters;
}

export function parseDescription(stored: unknown, origin: string): Description {
  const { version: _, ...description } = parseVersioned(descriptionSchema, MODEL_VERSION, stored, origin);
  const { frontEnd } = description;
  // A model that names no channel was trained on their mean, and must not be given a new project's default.
  if (frontEnd.audio) frontEnd.audio.channel ??= 'mean';
  // Front ends are compared as JSON, so the keys must be in the schema's order.
  return { ...description, frontEnd: frontEndSchema.parse(frontEnd) };
}

/** Joins a stored description with stored matrices, checking each against the other. */
export function assembleModel(stored: unknown, matrices: Parameters, origin: string): Model {
  const description = parseDescription(stored, origin);
  const network = resolveNetwork(description.graph, shapeOf(description));
  const [missing] = missingParameters(network, matrices, origin);
  if (missing) {
    throw new UserError(
      `${origin} lacks the parameter "${missing}". A run's final.nerv, or what NERV has saved of it, needs its transform.nerv.`,
    );
  }
  const parameters = new Map(parametersOf(network).map(({ id }) => [id, matrices.get(id)!]));
  return { ...description, parameters, classCounts: matrices.get(CLASS_COUNTS)?.data };
}

/** The parameters of a network for which `given` has no values. Throws if one has values of the wrong shape. */
export function missingParameters(network: Network, given: Parameters, origin: string): string[] {
  return parametersOf(network).flatMap(({ id, rows, cols }) => {
    const matrix = given.get(id);
    if (!matrix) return id;
    if (matrix.rows === rows && matrix.cols === cols) return [];
    throw new UserError(
      `${origin}: "${id}" is ${matrix.rows} × ${matrix.cols}, but its layer needs ${rows} × ${cols}. ` +
        'Use parameters, data and a graph that belong together.',
    );
  });
}
