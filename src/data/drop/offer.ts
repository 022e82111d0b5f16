// What a dropped item could be used for, and for which utterances.
import { UserError } from '../../base/errors.ts';
import { readHtkHeader } from '../../formats/htk/features.ts';
import { readMlf } from '../../formats/htk/labels.ts';
import { readCtm } from '../../formats/spans.ts';
import { holdsText, readNpyHeader } from '../../formats/tables/npy.ts';
import { Table } from '../../formats/tables/table.ts';
import type { InputFiles } from '../files/input-files.ts';
import { withoutEnding } from '../files/paths.ts';
import {
  type ColumnSettings,
  columnsOf,
  labelsAreSentences,
  ONLY_COLUMN,
  placeOf,
  placesOf,
} from '../importers/columns.ts';
import { recordPath } from '../importers/mlf.ts';
import type { LabelFacts } from '../kaldi/shapes.ts';
import type { Item } from './items.ts';
import { kaldiOffer } from './kaldi-offer.ts';
import { listOffer } from './list-offer.ts';

/** Kinds of features, the most finished first. */
export const FAMILIES = ['kaldi', 'htk', 'examples', 'table', 'recording'] as const;
export type Family = (typeof FAMILIES)[number];

export interface Offer {
  readonly features?: Family;
  /** Whether its labels are by frame or time, or one for each utterance. */
  readonly labels?: 'frames' | 'utterances';
  /** Whether it is a table that names utterances, and has no column that is plainly their label. */
  readonly notes?: boolean;
  /** Set if only sequence training has a use for it. */
  readonly sequences?: 'lattices' | 'examples';
  readonly side?: 'cmvn' | 'vectors';
  /** Its utterances: keys, or paths with no ending for features and with one for labels. */
  readonly names: readonly string[];
  /** Whether its labels name utterances by their very keys, as Kaldi's do. */
  readonly byKey?: boolean;
  /** Whether its features come with labels. */
  readonly selfLabelled?: boolean;
  readonly width?: number;
  /** Of a table with no keys. */
  readonly rows?: number;
  /** The files, or a sample of them, that a list leads to. */
  readonly targets?: readonly string[];
  /** Whether a list takes only parts of matrices. */
  readonly ranged?: boolean;
  readonly classes?: LabelFacts;
  /** What it is a file of. */
  readonly detail?: string;
  /** Whether its labels are transcripts of more than a word each. */
  readonly sentences?: boolean;
}

/** Records whose labels are read to learn their names. */
const SAMPLED_RECORDS = 200;

export async function offerOf(
  item: Item,
  inputs: InputFiles,
  settings: ColumnSettings,
  signal?: AbortSignal,
): Promise<Offer> {
  const stems = item.members.map(withoutEnding);
  switch (item.format) {
    case 'recording':
      return { features: 'recording', names: stems };
    case 'htk':
      return { features: 'htk', names: stems, width: await htkWidth(item, inputs) };
    case 'track':
    case 'textgrid':
      return { labels: 'frames', names: item.members };
    case 'htk-list':
    case 'file-list':
      return listOffer(item, inputs);
    case 'archive':
    case 'script':
    case 'pairs':
    case 'object':
      return kaldiOffer(item, inputs, signal);
    case 'transcripts':
    case 'sidecar':
      return (await import('./transcript-offer.ts')).transcriptOffer(item, inputs);
    case 'manifest':
      return (await import('./transcript-offer.ts')).manifestOffer(item, inputs);
    case 'mlf':
      return mlfOffer(item, inputs, signal);
    case 'ctm':
      return { labels: 'frames', names: [...(await readCtm(await inputs.open(item.path))).keys()] };
    case 'npy':
      return npyOffer(item, inputs);
    case 'table':
    case 'names':
      return tableOffer(item, inputs, settings);
    default:
      return { names: [] };
  }
}

/** One damaged file among many is for the check to report. */
async function htkWidth({ members }: Item, inputs: InputFiles): Promise<number | undefined> {
  try {
    return (await readHtkHeader(await inputs.open(members[0]))).width;
  } catch (error) {
    if (error instanceof UserError && members.length > 1) return undefined;
    throw error;
  }
}

async function mlfOffer({ path }: Item, inputs: InputFiles, signal?: AbortSignal): Promise<Offer> {
  const names: string[] = [];
  const used = new Set<string>();
  for await (const { name, labels } of readMlf(await inputs.open(path))) {
    signal?.throwIfAborted();
    if (names.push(recordPath(name)) <= SAMPLED_RECORDS) for (const label of labels()) used.add(label.name);
  }
  return { labels: 'frames', names, classes: { names: used } };
}

async function npyOffer({ members }: Item, inputs: InputFiles): Promise<Offer> {
  const header = await readNpyHeader(await inputs.open(members[0]));
  const { shape, type } = header;
  const facts = { rows: shape[0], detail: `${shape.join(' × ')} values` };
  const isLabels =
    shape.length < 2 || holdsText(header) || (shape.length === 2 && (shape[1] === 1 || type[0] !== 'f'));
  if (isLabels) return { ...facts, labels: 'frames', names: members };
  return { ...facts, features: 'table', names: members.map(withoutEnding), width: shape.at(-1) };
}

/** A table with keys and labels is offered both ways: it may describe other files, or hold features itself. */
async function tableOffer({ members }: Item, inputs: InputFiles, settings: ColumnSettings): Promise<Offer> {
  const table = await Table.open(await inputs.open(members[0]));
  const [asFeatures, asLabels] = (['features', 'labels'] as const).map((role) =>
    columnsOf(table.layout, role, settings),
  );
  const width = placesOf(asFeatures, 'feature').length;
  const selfLabelled = placeOf(asFeatures, 'label') !== undefined;
  const hasFeatures = width > (selfLabelled ? 0 : 1);
  const key = asLabels.findIndex(
    ({ use }, i) => use === 'key' && !(hasFeatures && asFeatures[i].use !== 'key'),
  );
  const keys = await table.read([key < 0 ? undefined : key]);
  const own = members.length === 1 && keys.texts[0] && [...new Set(keys.texts[0])];
  const timed = placeOf(asLabels, 'start') !== undefined;
  const label = asLabels.find(({ use }) => use === 'label');
  // Among files of all kinds, a header that says something else is not overruled.
  const isSpare = Boolean(own && table.layout.header) && label?.reason === ONLY_COLUMN;
  const hasLabels = label !== undefined && !isSpare && (!hasFeatures || timed || Boolean(own));
  const byFrame = timed || !own || own.length < keys.numbers.rows;
  return {
    features: hasFeatures ? 'table' : undefined,
    labels: hasLabels ? (byFrame ? 'frames' : 'utterances') : undefined,
    sentences: hasLabels && labelsAreSentences(table.layout, asLabels),
    notes: Boolean(own) && !hasLabels,
    names: own || (hasFeatures && !timed ? members.map(withoutEnding) : members),
    selfLabelled,
    width: hasFeatures ? width : undefined,
    rows: own ? undefined : keys.numbers.rows,
  };
}
