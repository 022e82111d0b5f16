import { fixture } from '../data/support.ts';
import { MODEL } from './support.ts';

const LINES = fixture('pdfs.txt').toString().trim().split('\n');

/** The fixtures' pdfs as transition-ids: in each run of a pdf, its exit and then its self-loop. */
const ALIGNMENTS = LINES.map((line) => {
  const [key, ...pdfs] = line.trim().split(' ');
  return { key, ids: pdfs.map((pdf, t) => MODEL.pdfs.indexOf(Number(pdf), 1) + Number(pdf !== pdfs[t - 1])) };
});

export const ALIGNMENT_TEXT = ALIGNMENTS.map(({ key, ids }) => `${key} ${ids.join(' ')}\n`).join('');

/** Every five frames, a choice between the reference and the other phone. `replaced` has other text by key. */
export function latticeText(replaced = {}) {
  const latticeOf = (ids) => {
    const pieces = Array.from({ length: Math.ceil(ids.length / 5) }, (_, i) => ids.slice(5 * i, 5 * i + 5));
    const arcs = pieces.flatMap((piece, i) =>
      [piece, piece.map((id) => ((id + 3) % 8) + 1)].map(
        (path) => `${i}\t${i + 1}\t1\t0.5,0,${path.join('_')}\n`,
      ),
    );
    return `${arcs.join('')}${pieces.length}\n`;
  };
  return ALIGNMENTS.map(({ key, ids }) => `${key} \n${replaced[key] ?? latticeOf(ids)}\n`).join('');
}
