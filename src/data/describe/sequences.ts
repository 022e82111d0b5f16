import { formatCount } from '../../base/units.ts';
import type { ByteReader } from '../../formats/byte-reader.ts';
import {
  contextRows,
  type DiscriminativeExample,
  readDiscriminativeExample,
} from '../../formats/kaldi/degs.ts';
import { readTableLattice } from '../../formats/kaldi/lattice.ts';
import { END, stateCount } from '../../formats/kaldi/lattice-types.ts';
import { VALUE_KINDS, type ValueKind } from '../../formats/kaldi/value-kind.ts';
import type { InputFiles } from '../files/input-files.ts';
import type { InputFile } from '../importer.ts';
import { readTable } from '../kaldi/table.ts';
import { orderLattice } from '../sequence/lattice-order.ts';
import { separate } from '../sequence/merge.ts';
import { type Facts, listed } from './facts.ts';

const FAULTS_SHOWN = 20;

type Value = DiscriminativeExample | Pick<DiscriminativeExample, 'lattice'>;

/** Of a table of lattices or of discriminative examples. */
export async function sequenceFacts(file: InputFile, kind: ValueKind, inputs: InputFiles): Promise<Facts> {
  const read = (reader: ByteReader): Value =>
    kind === 'lattice' ? { lattice: readTableLattice(reader) } : readDiscriminativeExample(reader);
  const [keys, faults] = [[] as string[], [] as [string, string][]];
  const totals = { frames: 0, states: 0, arcs: 0, 'filler frames': 0 };
  const seen = { columns: new Set<string>(), context: new Set<string>(), weights: new Set<string>() };
  for await (const { key, value } of readTable(file, inputs, read)) {
    const example = 'alignment' in value ? value : undefined;
    const order = orderLattice(value.lattice, example?.alignment.length);
    keys.push(key);
    totals.states += stateCount(value.lattice);
    for (const to of value.lattice.to) totals.arcs += Number(to !== END);
    if (typeof order === 'string') faults.push(['faulty', `${key}: ${order}`]);
    else totals.frames += order.frames;
    if (!example) continue;
    const { frames, constants, leftContext, weight } = example;
    const filler = (separate(example).length - 1) * contextRows(example);
    totals.frames -= filler;
    totals['filler frames'] += filler;
    seen.columns.add(`${frames.cols}${constants.length > 0 ? ` + ${constants.length} constant` : ''}`);
    seen.context.add(`${leftContext} left, ${contextRows(example) - leftContext} right`);
    seen.weights.add(String(Number(weight.toPrecision(7))));
  }
  const more = faults.splice(FAULTS_SHOWN).length;
  return [
    ['each entry', VALUE_KINDS[kind]],
    ['keys', listed(keys)],
    ...Object.entries(totals).flatMap(([name, total]): Facts =>
      total > 0 ? [[name, formatCount(total)]] : [],
    ),
    ...Object.entries(seen).flatMap(([name, values]): Facts =>
      values.size > 0 ? [[name, [...values].slice(0, 5).join(' or ')]] : [],
    ),
    ...faults,
    ...(more > 0 ? [['faulty', `${formatCount(more)} more`] as const] : []),
  ];
}
