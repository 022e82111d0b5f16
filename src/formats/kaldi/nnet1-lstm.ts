// The parameters of one direction of nnet1's projected LSTM, to and from the layout of our own.
import { range } from '../../base/lists.ts';
import { joinedAll, type Matrix, rowOf } from '../../base/matrix.ts';
import { roundUp } from '../../base/units.ts';
import type { ByteReader } from '../byte-reader.ts';
import type { LstmDirection } from '../chain.ts';
import { malformed } from '../chain-input.ts';
import { columnBlocks, placeRows } from '../rearrange.ts';
import { readWeights } from './nnet1-weights.ts';
import { readVector } from './vectors.ts';

/** Kaldi's gates are in the order g, i, f, o, and ours in the order i, f, g, o. */
const FROM_KALDI = [1, 2, 0, 3];
const TO_KALDI = [2, 0, 1, 3];

/** Cells with weights of zero are added, up to a multiple of 4. They give nothing, and get no gradient. */
export async function readDirection(
  reader: ByteReader,
  binary: boolean,
  cells: number,
): Promise<LstmDirection> {
  const vector = (): Promise<Float32Array> => reader.parse(() => readVector(reader, binary));
  const gates = [await readWeights(reader, binary), await readWeights(reader, binary), rowOf(await vector())];
  const peepholes = [await vector(), await vector(), await vector()];
  const projection = await readWeights(reader, binary);
  const fits =
    gates.every(({ cols }) => cols === 4 * cells) &&
    peepholes.every(({ length }) => length === cells) &&
    projection.rows === cells &&
    projection.cols === gates[1].rows;
  if (!fits || cells < 1) throw malformed(`its matrices are not those of ${cells} cells and one projection`);
  const width = roundUp(cells, 4);
  const [ltp, recurrent, bp] = gates.map((matrix) => columnBlocks(matrix, FROM_KALDI, width));
  return {
    ltp,
    bp,
    recurrent,
    projection: placeRows(projection, { places: range(cells), width }),
    peepholes: columnBlocks(rowOf(joinedAll(peepholes)), range(3), width),
  };
}

/** Its matrices, as inputs × outputs, and its vectors, in the order of Kaldi's file. */
export function partsOf({
  ltp,
  bp,
  recurrent,
  projection,
  peepholes,
}: LstmDirection): (Matrix | Float32Array)[] {
  const cells = projection.rows;
  return [
    columnBlocks(ltp, TO_KALDI),
    columnBlocks(recurrent, TO_KALDI),
    columnBlocks(bp, TO_KALDI).data,
    ...range(3).map((gate) => peepholes.data.subarray(gate * cells, (gate + 1) * cells)),
    projection,
  ];
}
