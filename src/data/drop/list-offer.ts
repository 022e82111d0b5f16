import { UserError } from '../../base/errors.ts';
import { sampleEvenly } from '../../base/lists.ts';
import { formatOf, FORMATS } from '../files/format.ts';
import type { InputFiles } from '../files/input-files.ts';
import type { InputFile } from '../importer.ts';
import { readFileList } from '../importers/file-lists.ts';
import type { Item } from './items.ts';
import type { Offer } from './offer.ts';

/** Enough to reach every archive of a usual list, and every folder that makes up much of one. */
export const SAMPLED_TARGETS = 200;

export async function openTargets(
  paths: Iterable<string>,
  list: InputFile,
  inputs: InputFiles,
): Promise<InputFile[]> {
  const targets: InputFile[] = [];
  for (const path of sampleEvenly([...new Set(paths)], SAMPLED_TARGETS))
    targets.push(await inputs.openListed(path, list));
  return targets;
}

/** An HTK list, or a list such as wav.scp. */
export async function listOffer(item: Item, inputs: InputFiles): Promise<Offer> {
  const list = await inputs.open(item.path);
  const { entries } = (await readFileList(list, inputs))!;
  const [names, paths] = [entries.map(({ name }) => name), entries.map(({ path }) => path)];
  const targets = await openTargets(paths, list, inputs);
  const format = formatOf(targets[0]);
  const features = format === 'npy' ? 'table' : format;
  if (features !== 'htk' && features !== 'recording' && features !== 'table') {
    throw new UserError(`Its first file is ${FORMATS[format]}, not features or a recording.`);
  }
  return { features, names, targets: targets.map(({ name }) => name), byKey: item.format === 'file-list' };
}
