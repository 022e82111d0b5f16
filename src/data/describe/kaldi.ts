import { formatCount } from '../../base/units.ts';
import { readObject } from '../../formats/kaldi/archive.ts';
import { VALUE_KINDS } from '../../formats/kaldi/value-kind.ts';
import type { InputFiles } from '../files/input-files.ts';
import type { InputFile } from '../importer.ts';
import { readFileList } from '../importers/file-lists.ts';
import { ClassRange, readShape, readShapes, sequenceKind } from '../kaldi/shapes.ts';
import { type Facts, listed } from './facts.ts';
import { sequenceFacts } from './sequences.ts';

export async function tableFacts(file: InputFile, inputs: InputFiles): Promise<Facts> {
  const kind = await sequenceKind(file, inputs);
  if (kind) return sequenceFacts(file, kind, inputs);
  const waves = await readFileList(file, inputs);
  if (waves)
    return [
      ['each entry', VALUE_KINDS.recording],
      ['keys', listed(waves.entries.map(({ key }) => key))],
    ];
  const keys: string[] = [];
  const [kinds, widths] = [new Set<string>(), new Set<number>()];
  const range = new ClassRange();
  let length = 0;
  for await (const { key, value } of readShapes(file, inputs)) {
    keys.push(key);
    length += value.length;
    range.add(value);
    if (value.length > 0) kinds.add(VALUE_KINDS[value.kind]);
    if (value.width) widths.add(value.width);
  }
  const { lowest, highest, transitionIds } = range.facts() ?? {};
  const numbers = `${lowest} to ${highest}${transitionIds ? ', which look like transition-ids' : ''}`;
  return [
    ['each entry', [...kinds].join('; or ') || 'empty'],
    ['keys', listed(keys)],
    [widths.size > 0 ? 'frames' : 'values', formatCount(length)],
    ...(widths.size > 0 ? [['columns', [...widths].slice(0, 5).join(' or ')] as const] : []),
    ...(highest === undefined ? [] : [['numbers', numbers] as const]),
  ];
}

export async function objectFacts(file: InputFile): Promise<Facts> {
  const { length, width } = await readObject(file, readShape);
  return [['shape', width === undefined ? String(length) : `${length} × ${width}`]];
}
