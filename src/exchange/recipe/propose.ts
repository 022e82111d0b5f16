// A .nerv file of NERV's own holds no graph. Shapes, types and names suggest one, which its user must confirm.
import { UserError } from '../../base/errors.ts';
import { MAIN_STREAM } from '../../data/config.ts';
import type { ChunkHeader } from '../../formats/nerv/list.ts';
import type { DataShape } from '../../network/definition.ts';
import { type Graph, type Layer, MAX_LAYERS } from '../../network/graph.ts';

/** It can be sent between threads. */
export interface Proposal {
  readonly graph: Graph;
  readonly shape: DataShape;
  /** The frames on each side that are proposed, and all that the input's width allows. */
  readonly context: number;
  readonly contexts: readonly number[];
  /** A line for each layer. */
  readonly steps: readonly string[];
  /** What is guessed, and what is left over. */
  readonly doubts: readonly string[];
}

interface Piece {
  readonly id: string;
  readonly type: string;
  readonly rows: number;
  readonly cols: number;
}

/** The usual widths of a frame, likeliest first. */
const FRAME_WIDTHS = [39, 40, 120, 13, 36, 24, 23, 72, 80, 123];
const MAX_CONTEXT = 100;
const ROLE_WORDS = /ltp|bp|weights?|bias|linearity|(?<![a-z])[wb](?![a-z])|[^a-z\d]/gi;
const SCALE_NAME = /window|scale|var|std/i;
const SHIFT_NAME = /bias|shift|mean|cent/i;
const ADVICE = 'Open it through its recipe (.lua), which holds the graph.';

const byName = new Intl.Collator('en', { numeric: true }).compare;

/** `origin` names the files in messages. */
export function proposeGraph(headers: readonly ChunkHeader[], origin: string, context?: number): Proposal {
  const pieces = headers
    .flatMap(({ id, type, shape }) => (shape && shape.rows * shape.cols > 0 ? [{ id, type, ...shape }] : []))
    .sort((a, b) => byName(a.id, b.id));
  if (pieces.length > MAX_LAYERS / 2)
    throw new UserError(`${origin} has too many parameters to guess a graph from. ${ADVICE}`);
  const weights = inSequence(
    pieces.filter(({ rows, type }) => rows > 1 || type === 'nerv.LinearTransParam'),
    origin,
  );
  const left = new Set(pieces.filter((piece) => !weights.includes(piece)));
  const biases = biasesOf(weights, left);
  const width = weights[0].rows;
  const transform = transformOf(width, left);
  const contexts = contextsOf(width);
  context ??= likeliestContext(width, contexts);
  if (!contexts.includes(context)) {
    throw new UserError(
      `${origin} takes ${width} inputs, which a context of ${context} cannot give. Choose one of ${contexts.join(', ')}.`,
    );
  }

  const frame = width / (2 * context + 1);
  const layers: Layer[] = [];
  const steps: string[] = [];
  const append = (
    id: string,
    type: Layer['type'],
    text: string,
    options = {},
    parameters?: Record<string, string>,
  ): void => {
    layers.push({
      id,
      type,
      inputs: layers.slice(-1).map((last) => last.id),
      options,
      ...(parameters && { parameters }),
    });
    steps.push(text);
  };
  append(
    'features',
    'features',
    `Features: ${frame} columns, ${context} frames on each side, by coefficient`,
    { left: context, right: context, order: 'by-coefficient' },
  );
  transform.forEach(({ id, kind }, i) =>
    append(`${kind}${i}`, kind, `${kind === 'bias' ? 'Bias' : 'Window'}: ${id}`, {}, { [kind]: id }),
  );
  weights.forEach((piece, i) => {
    const bp = biases.get(piece)?.id;
    const ids: Record<string, string> = bp ? { ltp: piece.id, bp } : { ltp: piece.id };
    if (i > 0) append(`sigmoid${i - 1}`, 'sigmoid', 'Sigmoid');
    append(
      `affine${i}`,
      'affine',
      `Affine ${piece.rows} → ${piece.cols}: ${Object.values(ids).join(', ')}`,
      { width: piece.cols, bias: Boolean(bp) },
      ids,
    );
  });
  const classes = weights.at(-1)!.cols;
  append('loss', 'softmaxCe', `Softmax over ${classes} classes`);
  layers.at(-1)!.inputs.push('labels');
  layers.push({ id: 'labels', type: 'labels', inputs: [], options: {} });

  const unused = headers.filter(({ id }) => !pieces.some((piece) => piece.id === id && !left.has(piece)));
  const doubts = [
    'The activations and the splicing are guesses: the files do not record them.',
    ...(transform.length === 0
      ? ['There is no global transform. If another file holds it, add that file.']
      : []),
    ...(unused.length > 0 ? [`Not used: ${unused.map(({ id }) => id).join(', ')}.`] : []),
  ];
  return {
    graph: { layers },
    shape: { streams: [{ name: MAIN_STREAM, width: frame }], classes },
    context,
    contexts,
    steps,
    doubts,
  };
}

/** A path through all matrices, each as wide as the next is tall (Hierholzer's). Names decide between equal shapes. */
function inSequence(matrices: readonly Piece[], origin: string): Piece[] {
  if (matrices.length === 0) throw new UserError(`${origin} holds no weights. Add the file that does.`);
  const count = (side: 'rows' | 'cols', width: number): number =>
    matrices.filter((piece) => piece[side] === width).length;
  const start = matrices.find(({ rows }) => count('rows', rows) > count('cols', rows)) ?? matrices[0];
  const left = new Set(matrices);
  const path: Piece[] = [];
  const follow = (width: number): void => {
    for (const piece of left) {
      if (piece.rows !== width) continue;
      left.delete(piece);
      follow(piece.cols);
      path.unshift(piece);
    }
  };
  follow(start.rows);
  if (left.size === 0 && path.every(({ rows }, i) => i === 0 || path[i - 1].cols === rows)) return path;
  const shapes = matrices.slice(0, 12).map(({ id, rows, cols }) => `${id} ${rows} × ${cols}`);
  throw new UserError(
    `${origin} describes no network, and its weights form no single chain (${shapes.join(', ')}). ${ADVICE}`,
  );
}

/** First by name, then, among those typed as biases, by width alone. It takes them out of `left`. */
function biasesOf(weights: readonly Piece[], left: Set<Piece>): Map<Piece, Piece> {
  const stemOf = ({ id }: Piece): string => id.replace(ROLE_WORDS, '');
  const stems = new Map([...weights, ...left].map((piece) => [piece, stemOf(piece)]));
  const tests = [
    (matrix: Piece, vector: Piece) => stems.get(matrix) === stems.get(vector) && !SCALE_NAME.test(vector.id),
    (_: Piece, vector: Piece) => vector.type === 'nerv.BiasParam',
  ];
  const biases = new Map<Piece, Piece>();
  for (const fits of tests) {
    for (const matrix of weights.filter((piece) => !biases.has(piece))) {
      const bias = [...left].find((vector) => vector.cols === matrix.cols && fits(matrix, vector));
      if (bias && left.delete(bias)) biases.set(matrix, bias);
    }
  }
  return biases;
}

/** In the order of the numbers in their names, a bias before its window. It takes them out of `left`. */
function transformOf(width: number, left: Set<Piece>): { id: string; kind: 'bias' | 'window' }[] {
  const vectors = [...left].filter(
    ({ id, cols }) => cols === width && (SCALE_NAME.test(id) || SHIFT_NAME.test(id)),
  );
  for (const vector of vectors) left.delete(vector);
  const numberOf = ({ id }: { id: string }): number => Number(/\d+/.exec(id)?.[0] ?? 0);
  return vectors
    .map(({ id }) => ({ id, kind: SCALE_NAME.test(id) ? ('window' as const) : ('bias' as const) }))
    .sort((a, b) => numberOf(a) - numberOf(b) || byName(a.kind, b.kind));
}

function contextsOf(width: number): number[] {
  return Array.from({ length: MAX_CONTEXT + 1 }, (_, context) => context).filter(
    (context) => width % (2 * context + 1) === 0,
  );
}

function likeliestContext(width: number, contexts: readonly number[]): number {
  const usual = FRAME_WIDTHS.flatMap((frame) =>
    contexts.filter((context) => frame * (2 * context + 1) === width),
  );
  return usual[0] ?? contexts.findLast((context) => context <= 7)!;
}
