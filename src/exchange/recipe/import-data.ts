// A recipe's readers as a project's files and front end.
import type { FileHost } from '../../base/host.ts';
import { type DataFile, type FrontEnd, MAIN_STREAM } from '../../data/config.ts';
import { sampleOf } from '../../data/files/sample.ts';
import { readFeatureConfig } from '../../data/importers/feature-config.ts';
import { type HtkOptions, htkSchema } from '../../data/importers/options.ts';
import type { FileFinder } from './find-files.ts';
import type { Reading } from './lua/reading.ts';
import { RecipeFault } from './lua/values.ts';
import type { Plan } from './plan.ts';
import type { Slot } from './readers.ts';
import type { NamedFile } from './types.ts';

type HtkSettings = Pick<FrontEnd, 'htk' | 'htkByStream'>;

export async function dataFilesOf(
  { streams, labels, experiment }: Plan,
  finder: FileFinder,
): Promise<DataFile[]> {
  const rows: DataFile[] = [];
  const add = async (
    file: NamedFile,
    role: DataFile['role'],
    set: DataFile['set'],
    stream = MAIN_STREAM,
  ): Promise<void> => void rows.push({ path: (await finder.find(file)) ?? file.path, role, set, stream });
  const inCv = (slot: Slot): Slot | undefined => cvTwinOf(slot, experiment.cvBuffer?.slots);

  for (const { name, slot } of streams) {
    if (slot.reader.list) await add(slot.reader.list, 'features', 'train', name);
    const twin = inCv(slot);
    if (twin?.reader.list) await add(twin.reader.list, 'features', 'cv', name);
  }
  if (!labels) return rows;
  const [own, cv] = [labels.labels!, inCv(labels)?.labels];
  const apart = cv && cv.mlf.path !== own.mlf.path;
  await add(own.mlf, 'labels', apart ? 'train' : 'all');
  if (apart) await add(cv.mlf, 'labels', 'cv');
  await add(own.dictionary, 'class-names', 'all');
  return rows;
}

/** A model has one front end, so the two sets may differ only in their lists and MLFs. */
function cvTwinOf(slot: Slot, cvSlots?: ReadonlyMap<string, Slot>): Slot | undefined {
  if (!cvSlots) return undefined;
  const twin = cvSlots.get(slot.name);
  const traitsOf = ({ reader, labels, width }: Slot): string =>
    JSON.stringify([
      width,
      reader.context,
      reader.config?.path,
      reader.transform?.id,
      labels?.dictionary.path,
    ]);
  if (twin && traitsOf(twin) === traitsOf(slot)) return twin;
  throw new RecipeFault(
    slot.line,
    `"${slot.name}" is read in another way for cv_scp. Only the list and the MLF may differ.`,
  );
}

export async function htkSettingsOf(
  { streams }: Plan,
  finder: FileFinder,
  files: FileHost,
): Promise<HtkSettings> {
  const settings: [string, HtkOptions][] = [];
  for (const { name, slot } of streams) {
    const path = slot.reader.config && (await finder.find(slot.reader.config));
    const config = path ? await readFeatureConfig(await sampleOf(await files.open(path))) : undefined;
    settings.push([name, config?.htk ?? htkSchema.parse({})]);
  }
  const [main, ...others] = settings;
  return { htk: main?.[1], ...(others.length > 0 && { htkByStream: Object.fromEntries(others) }) };
}

/** Where several readers would give other frames in NERV. */
export function noteReaders(
  { streams, experiment }: Plan,
  { htk, htkByStream }: HtkSettings,
  reading: Reading,
): void {
  const readers = experiment.inputs.map(({ reader }) => reader);
  const otherList = readers.find(({ list }) => list?.path !== readers[0].list?.path);
  if (otherList)
    reading.note(
      otherList.line,
      'the lists are matched by the names of their utterances, where NERV goes by position.',
    );
  const widest = Math.max(...readers.map(({ context }) => context));
  for (const { name, slot } of streams) {
    if (slot.reader.context === widest || !/_[DZ]/.test((htkByStream?.[name] ?? htk)?.targetKind ?? ''))
      continue;
    reading.note(
      slot.reader.line,
      `derivatives and means are taken with the widest frm_ext, ${widest}, which changes them near the ends of an utterance.`,
    );
  }
}
