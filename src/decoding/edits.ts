// Edit distance, and the alignment behind it.

/** One letter a step: `=` is right, `S` a substitution, `D` a deletion and `I` an insertion. */
export type Edits = string;

export interface ErrorCounts {
  readonly substitutions: number;
  readonly deletions: number;
  readonly insertions: number;
}

const [DIAGONAL, DELETION, INSERTION] = [0, 1, 2];

/** Its memory grows with the reference's length alone, unless it is given room to note each cell's move. */
export function editDistance<T>(
  reference: ArrayLike<T>,
  hypothesis: ArrayLike<T>,
  moves?: Uint8Array,
): number {
  const costs = new Int32Array(reference.length + 1).map((_, r) => r);
  for (let h = 0, cell = 0; h < hypothesis.length; h++) {
    let corner = costs[0]++;
    for (let r = 0; r < reference.length; r++, cell++) {
      const diagonal = corner + (reference[r] === hypothesis[h] ? 0 : 1);
      const deletion = costs[r] + 1;
      const insertion = (corner = costs[r + 1]) + 1;
      const least = (costs[r + 1] = Math.min(diagonal, deletion, insertion));
      // Ties fall as in Kaldi's compute-wer, so that the three kinds of error are counted alike.
      if (moves) moves[cell] = least === insertion ? INSERTION : least === deletion ? DELETION : DIAGONAL;
    }
  }
  return costs[reference.length];
}

/** The fewest edits that turn the reference into the hypothesis. It takes a byte for each pair of their items. */
export function editsOf<T>(reference: ArrayLike<T>, hypothesis: ArrayLike<T>): Edits {
  const moves = new Uint8Array(reference.length * hypothesis.length);
  editDistance(reference, hypothesis, moves);
  const steps: string[] = [];
  for (let r = reference.length, h = hypothesis.length; r > 0 || h > 0;) {
    const move = h === 0 ? DELETION : r === 0 ? INSERTION : moves[(h - 1) * reference.length + r - 1];
    if (move !== INSERTION) r--;
    if (move !== DELETION) h--;
    steps.push(
      move === DELETION ? 'D' : move === INSERTION ? 'I' : reference[r] === hypothesis[h] ? '=' : 'S',
    );
  }
  return steps.reverse().join('');
}

export function countErrors(edits: Edits): ErrorCounts {
  const count = (kind: string): number => edits.split(kind).length - 1;
  return { substitutions: count('S'), deletions: count('D'), insertions: count('I') };
}
