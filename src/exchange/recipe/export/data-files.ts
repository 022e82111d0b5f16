// The files that an exported recipe's readers name.
import type { DataFile, FrontEnd } from '../../../data/config.ts';
import { endingOf } from '../../../data/files/paths.ts';
import type { Classes } from '../../../data/types.ts';
import type { Model } from '../../../inference/model.ts';
import type { RecipeFiles, StreamFiles } from './lua-text.ts';
import type { Networks } from './networks.ts';
import { Names } from './nodes.ts';

interface RecipeData extends Omit<RecipeFiles, 'parameters'> {
  /** The files that are written beside the recipe, by name. */
  readonly texts: ReadonlyMap<string, string>;
  readonly notes: readonly string[];
}

/** `name` is what the files' names start with, and `rows` are the project's files. */
export function dataOf(
  model: Model,
  { readers, labels }: Networks,
  name: string,
  rows: readonly DataFile[],
): RecipeData {
  const streams = new Map<string, StreamFiles>();
  const texts = new Map<string, string>();
  const lacking: string[] = [];
  for (const stream of new Set(readers.map((reader) => reader.stream))) {
    const suffix = streams.size === 0 ? '' : `_${streams.size + 1}`;
    const own = setFilesOf(rows, 'features', stream);
    const lists = own ?? { train: `train${suffix}.scp`, cv: `cv${suffix}.scp` };
    if (!own) lacking.push(lists.train, lists.cv);
    const config = `${name}${suffix}.conf`;
    streams.set(stream, { ...lists, config });
    texts.set(config, configText(model.frontEnd, stream));
  }
  const dictionary = `${name}.dict`;
  const mlf = setFilesOf(rows, 'labels') ?? { train: 'ref.mlf', cv: 'ref.mlf' };
  if (labels) texts.set(dictionary, dictionaryText(model.classes));

  const [first] = streams.values();
  const notes = first.train === first.cv ? ['There is no cv list, so cv_scp names the training list.'] : [];
  if (lacking.length > 0) {
    const paths = labels ? [...lacking, mlf.train] : lacking;
    notes.push(`NERV reads HTK files: supply ${paths.join(', ')}, or change the paths.`);
  }
  return { streams, mlf, dictionary, texts, notes };
}

/** The project's own list or MLF, for each set. NERV reads nothing else, and always validates. */
function setFilesOf(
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

function configText({ htk, htkByStream }: FrontEnd, stream: string): string {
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
function dictionaryText({ count, names }: Classes): string {
  const taken = new Names();
  return Array.from(
    { length: count },
    (_, i) => `${taken.fresh(names?.[i].replace(/\s/g, '_') || String(i))}\n`,
  ).join('');
}
