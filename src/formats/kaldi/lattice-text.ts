import { UserError } from '../../base/errors.ts';
import { type ByteReader, placed } from '../byte-reader.ts';
import { MAX_FLOAT_BYTES, writeFloats } from '../decimal.ts';
import { isLineEnd, parseInteger, parseNumbers, quote, skipBlanks, takeLine, wordsOf } from './basic.ts';
import { emptyLattice, END, type Lattice, stateCount } from './lattice-types.ts';
import type { ValueWriter } from './value-writer.ts';

const [CARRIAGE_RETURN, LINE_FEED, TAG_START] = [0x0d, 0x0a, 0x3c];
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

interface Arc {
  readonly from: number;
  readonly to: number;
  readonly word: number;
  readonly costs: Float32Array;
  readonly ids: number[];
}

/** Reads from the end of the present line to an empty line, or to the tag that follows a lattice in an example. */
export function readTextLattice(reader: ByteReader): Lattice {
  const arcs: Arc[] = [];
  if (isLineEnd(skipBlanks(reader))) passLineEnd(reader);
  while (!isLineEnd(skipBlanks(reader)) && reader.peek() !== TAG_START) {
    const fields = wordsOf(takeLine(reader));
    // A line that is cut off can still be a valid one.
    reader.claim(1);
    passLineEnd(reader);
    try {
      arcs.push(parseArc(fields));
    } catch (error) {
      throw placed(error, `line ${arcs.length + 1} of its lattice`);
    }
  }
  return latticeOf(arcs);
}

function passLineEnd(reader: ByteReader): void {
  if (reader.peek() === CARRIAGE_RETURN) reader.at++;
  if (reader.peek() === LINE_FEED) reader.at++;
}

/** `state`, `from to word` or, if not compact, `from to id word`; then the weight, unless it is nothing. */
function parseArc(fields: string[]): Arc {
  const weight = fields.at(-1)!.includes(',') ? fields.pop()! : '0,0';
  const [graph, acoustic, string = '', ...more] = weight.split(',');
  const costs = parseNumbers(encoder.encode(`${graph} ${acoustic}`));
  const numbers = fields.map(parseInteger);
  if (
    ![1, 3, 4].includes(numbers.length) ||
    numbers.some((n) => n < 0) ||
    costs.length < 2 ||
    more.length > 0
  ) {
    throw new UserError(
      `${quote([...fields, weight].join(' '))} is neither an arc nor a final state. An empty line ends a lattice.`,
    );
  }
  const [from, to = END, label = 0, word = label] = numbers;
  const ids = string ? string.split('_').map(parseInteger) : [];
  return { from, to, word, costs, ids: numbers.length === 4 && label !== 0 ? [label] : ids };
}

/** Numbers that no line uses are closed up, so that a large one costs no memory. */
function latticeOf(lines: readonly Arc[]): Lattice {
  const used = new Set(lines.flatMap(({ from, to }) => (to === END ? from : [from, to])));
  const states = new Map(Array.from(Int32Array.from(used).sort(), (state, rank) => [state, rank]));
  const arcs = lines
    .filter(({ to, costs }) => to !== END || costs[0] !== Infinity)
    .sort((a, b) => a.from - b.from || Number(a.to === END) - Number(b.to === END));
  const idCount = arcs.reduce((total, { ids }) => total + ids.length, 0);
  const lattice = emptyLattice(states.get(lines[0]?.from) ?? END, states.size, arcs.length, idCount);
  const { firstArc, firstId } = lattice;
  arcs.forEach(({ from, to, word, costs, ids }, arc) => {
    if (arcs[arc - 1]?.from === from && arcs[arc - 1].to === END)
      throw new UserError(`state ${from} of its lattice has two final weights. Remove one.`);
    firstArc[states.get(from)! + 1]++;
    lattice.to[arc] = states.get(to) ?? END;
    lattice.word[arc] = word;
    lattice.costs.set(costs, 2 * arc);
    lattice.ids.set(ids, firstId[arc]);
    firstId[arc + 1] = firstId[arc] + ids.length;
  });
  for (let state = 0; state < states.size; state++) firstArc[state + 1] += firstArc[state];
  return lattice;
}

export function writeTextLattice(out: ValueWriter, lattice: Lattice): void {
  const { start, firstArc, to, word } = lattice;
  const writeState = (state: number): void => {
    if (firstArc[state] === firstArc[state + 1]) out.text(`${state}\tInfinity,Infinity,\n`);
    for (let arc = firstArc[state]; arc < firstArc[state + 1]; arc++)
      out.text(`${state}${to[arc] === END ? '' : `\t${to[arc]}\t${word[arc]}`}${weightText(lattice, arc)}\n`);
  };
  if (start !== END) {
    writeState(start);
    for (let state = 0; state < stateCount(lattice); state++) if (state !== start) writeState(state);
  }
  out.text('\n');
}

const COST_TEXT = new Uint8Array(2 * MAX_FLOAT_BYTES);

function weightText({ costs, firstId, ids }: Lattice, arc: number): string {
  const text = decoder.decode(
    COST_TEXT.subarray(0, writeFloats(COST_TEXT, 0, costs.subarray(2 * arc, 2 * arc + 2))),
  );
  const weight =
    text.replaceAll(' ', ',').replaceAll('inf', 'Infinity') +
    ids.subarray(firstId[arc], firstId[arc + 1]).join('_');
  return weight === '0,0,' ? '' : `\t${weight}`;
}
