// Which chunks are the weights, biases and global transform of a chain, going by their shapes, types and names.
import { UserError } from '../../base/errors.ts';
import type { ChunkHeader } from '../../formats/nerv/list.ts';
import { MAX_LAYERS } from '../../network/graph.ts';

interface Piece {
  readonly id: string;
  readonly type: string;
  readonly rows: number;
  readonly cols: number;
}

export interface Guess {
  readonly transform: readonly { readonly id: string; readonly kind: 'bias' | 'window' }[];
  readonly affines: readonly { readonly weights: Piece; readonly bias?: Piece }[];
  /** The ids of the other chunks. */
  readonly unused: readonly string[];
}

const ROLE_WORDS = /ltp|bp|weights?|bias|linearity|(?<![a-z])[wb](?![a-z])|[^a-z\d]/gi;
const SCALE_NAME = /window|scale|var|std/i;
const SHIFT_NAME = /bias|shift|mean|cent/i;
const ADVICE = 'Open it through its recipe (.lua), which holds the graph.';

const byName = new Intl.Collator('en', { numeric: true }).compare;

export function guessChain(headers: readonly ChunkHeader[], origin: string): Guess {
  const pieces = headers
    .flatMap(({ id, type, shape }) => (shape && shape.rows * shape.cols > 0 ? [{ id, type, ...shape }] : []))
    .sort((a, b) => byName(a.id, b.id));
  if (pieces.length > MAX_LAYERS / 2)
    throw new UserError(`${origin} has too many parameters to guess a graph from. ${ADVICE}`);
  const matrices = inSequence(
    pieces.filter(({ rows, type }) => rows > 1 || type === 'nerv.LinearTransParam'),
    origin,
  );
  const left = new Set(pieces.filter((piece) => !matrices.includes(piece)));
  const biases = biasesOf(matrices, left);
  const transform = transformOf(matrices[0].rows, left);
  const used = new Set([...matrices, ...biases.values(), ...transform].map(({ id }) => id));
  return {
    transform,
    affines: matrices.map((weights) => ({ weights, bias: biases.get(weights) })),
    unused: headers.map(({ id }) => id).filter((id) => !used.has(id)),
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

/** In the order of the numbers in their names, a bias before its window. */
function transformOf(width: number, left: Set<Piece>): Guess['transform'] {
  const vectors = [...left].filter(
    ({ id, cols }) => cols === width && (SCALE_NAME.test(id) || SHIFT_NAME.test(id)),
  );
  const numberOf = ({ id }: { id: string }): number => Number(/\d+/.exec(id)?.[0] ?? 0);
  return vectors
    .map(({ id }) => ({ id, kind: SCALE_NAME.test(id) ? ('window' as const) : ('bias' as const) }))
    .sort((a, b) => numberOf(a) - numberOf(b) || byName(a.kind, b.kind));
}
