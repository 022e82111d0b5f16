// Gives each dropped file a role and a set, or a reason why it has none, and asks where the files leave a choice.
import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { formatCount } from '../../base/units.ts';
import { NETWORK_FORMATS } from '../../formats/model-format.ts';
import type { DataFile } from '../config.ts';
import { withBundles } from '../files/bundle-host.ts';
import { type Format, FORMATS } from '../files/format.ts';
import { AmbiguousPath } from '../files/locate.ts';
import { baseName } from '../files/paths.ts';
import { BOOKKEEPING, decide } from './decide.ts';
import { collectItems } from './items.ts';
import { setAsideExtras } from './layouts.ts';
import { type Offer, offerOf } from './offer.ts';
import { AWAITS_ANSWER, type Entry, Sorting, rowOf } from './sorting.ts';
import type { Drop, DropOptions, DroppedFile } from './types.ts';

const OFFERS = new WeakMap<FileHost, Map<string, Offer>>();
const NO_USE: Partial<Record<Format, string>> = {
  nerv: 'It holds parameters, not data.',
  recipe: 'It describes a run and names its own data. Open it as the project.',
  ...Object.fromEntries(Object.keys(NETWORK_FORMATS).map((format) => [format, 'It is a model, not data.'])),
};

/**
 * Looks at all that has been dropped so far: files, folders and bundles. The result
 * does not depend on the order of dropping. With one lasting `BundleHost`, bundles and archives are read only once.
 */
export async function recognise(
  paths: readonly string[],
  files: FileHost,
  options: DropOptions = {},
): Promise<Drop> {
  const host = withBundles(files);
  try {
    const entries = (await collectItems(paths, host, options)).map((item): Entry => {
      const fault =
        item.format === 'other-audio'
          ? 'Convert it to FLAC or WAV, for example with sox or ffmpeg.'
          : item.fault;
      return { ...item, offer: { names: [] }, fault, reason: fault };
    });
    const sorting = new Sorting(entries, paths, host, options);
    try {
      setAsideExtras(sorting);
      await readOffers(sorting, options);
      const task = await decide(sorting);
      return { files: entries.map(describe), questions: sorting.questions, frontEnd: sorting.frontEnd, task };
    } finally {
      await sorting.inputs.close();
    }
  } finally {
    if (host !== files) await host.close();
  }
}

/** The rows of a drop as a project stores them. */
export function dataFilesOf({ files }: Pick<Drop, 'files'>): DataFile[] {
  return files.map(({ format: _format, description: _description, ...file }) => file);
}

async function readOffers(sorting: Sorting, { signal, onProgress }: DropOptions): Promise<void> {
  const entries = sorting.undecided();
  for (const [done, entry] of entries.entries()) {
    signal?.throwIfAborted();
    onProgress?.(done, entries.length);
    await readOffer(sorting, entry, signal);
  }
}

async function readOffer(sorting: Sorting, entry: Entry, signal?: AbortSignal): Promise<void> {
  try {
    entry.offer = await rememberedOffer(sorting, entry, signal);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (!(error instanceof AmbiguousPath) || entry.searchIn) {
      entry.fault = entry.reason = error.message;
      return;
    }
    const choices = error.roots.map((root) => ({ value: root, label: root }));
    const text = `The files of ${entry.path} are there more than once. Which folder does it mean?`;
    const folder = sorting.ask({ id: `paths ${entry.path}`, text, choices });
    if (!folder) return sorting.setAside([entry], AWAITS_ANSWER);
    await sorting.searchIn(entry, folder);
    return readOffer(sorting, entry, signal);
  }
}

/** An archive's keys take a pass over it, and the page asks again after every drop and answer. */
async function rememberedOffer(
  { files, inputs, fixed, task }: Sorting,
  entry: Entry,
  signal?: AbortSignal,
): Promise<Offer> {
  const isText =
    task === 'transcripts' &&
    ['archive', 'pairs'].includes(entry.format) &&
    /text|trans|label/i.test(baseName(entry.path));
  if (isText && !(await inputs.sample(entry.path)).head.includes(0))
    return offerOf({ ...entry, format: 'transcripts' }, inputs, fixed);
  if (entry.format !== 'archive' && entry.format !== 'mlf') return offerOf(entry, inputs, fixed, signal);
  const known = OFFERS.get(files) ?? new Map<string, Offer>();
  const { size, head } = await inputs.sample(entry.path);
  const id = `${entry.path}\n${size}\n${head.join()}`;
  OFFERS.set(files, known.set(id, known.get(id) ?? (await offerOf(entry, inputs, fixed, signal))));
  return known.get(id)!;
}

function describe(entry: Entry): DroppedFile {
  const { members, format, offer, use, reason } = entry;
  const many = members.length > 1;
  const counted = !many && offer.names.length > 1 && (offer.features || use?.role === 'labels');
  const description = [
    many
      ? `${formatCount(members.length)} files, each ${FORMATS[format]}`
      : `${FORMATS[format].replace(/^an? /, '')}${offer.detail && format !== 'pairs' ? ` of ${offer.detail}` : ''}`,
    counted && `${formatCount(offer.names.length)} utterances`,
    offer.width !== undefined && `${offer.width} columns`,
  ]
    .filter(Boolean)
    .join(', ');
  const advice = BOOKKEEPING.test(baseName(entry.path)) ? undefined : NO_USE[format];
  const row = { ...rowOf(entry), format, description: description[0].toUpperCase() + description.slice(1) };
  return use ? row : { ...row, reason: reason ?? advice ?? 'Training has no use for it.' };
}
