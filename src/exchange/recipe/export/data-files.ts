// The files that an exported recipe's readers name.
import type { DataFile, FrontEnd } from '../../../data/config.ts';
import { endingOf } from '../../../data/drop/paths.ts';
import type { Classes } from '../../../data/types.ts';
import { Names } from './nodes.ts';

/** The project's own list or MLF, for each set. NERV reads nothing else, and always validates. */
export function setFilesOf(
  rows: readonly DataFile[],
  role: 'features' | 'labels',
  stream?: string,
): { train: string; cv: string } | undefined {
  const isHtk = rows.some((row) => row.role === 'labels' && endingOf(row.path) === '.mlf');
  const [train, cv] = ['train', 'cv'].map((set) =>
    rows.filter(
      (row) => row.role === role && (stream ?? row.stream) === row.stream && [set, 'all'].includes(row.set),
    ),
  );
  const fits = ({ path }: DataFile): boolean => endingOf(path) === (role === 'labels' ? '.mlf' : '.scp');
  if (!isHtk || train.length !== 1 || cv.length > 1 || ![...train, ...cv].every(fits)) return undefined;
  return { train: train[0].path, cv: (cv[0] ?? train[0]).path };
}

export function configText({ htk, htkByStream }: FrontEnd, stream: string): string {
  const { targetKind, deltaWindow = 2, accWindow = 2, thirdWindow = 2 } = htkByStream?.[stream] ?? htk ?? {};
  const settings = {
    TARGETKIND: targetKind,
    DELTAWINDOW: deltaWindow,
    ACCWINDOW: accWindow,
    THIRDWINDOW: thirdWindow,
  };
  return Object.entries(settings)
    .flatMap(([key, value]) => (value ? `${key} = ${value}\n` : []))
    .join('');
}

/** A dictionary is split at white space, so a name can hold none. Classes with no names go by their numbers. */
export function dictionaryText({ count, names }: Classes): string {
  const taken = new Names();
  return Array.from(
    { length: count },
    (_, i) => `${taken.fresh(names?.[i].replace(/\s/g, '_') || String(i))}\n`,
  ).join('');
}
