// A config's settings go into the front end, so the file itself has no role.
import { unlessUserError } from '../../base/errors.ts';
import { readHtkConfig } from '../../formats/htk/config.ts';
import { readHtkHeader } from '../../formats/htk/features.ts';
import { parseKind } from '../../formats/htk/kind.ts';
import type { FrontEnd } from '../config.ts';
import type { Format } from '../files/format.ts';
import { baseName } from '../files/paths.ts';
import type { InputFile } from '../importer.ts';
import { readFeatureConfig } from '../importers/feature-config.ts';
import { planConversion } from '../importers/htk-conversion.ts';
import type { Family } from './offer.ts';
import { type Entry, passedOver, type Sorting, type Source } from './sorting.ts';

const CONFIG_OF: Partial<Record<Family, Format>> = { htk: 'htk-config', recording: 'kaldi-config' };

export async function chooseConfig(sorting: Sorting, features: Source | undefined): Promise<void> {
  const all = [...sorting.undecided('htk-config'), ...sorting.undecided('kaldi-config')];
  if (sorting.model) return sorting.setAside(all, 'The model keeps the front end that it was trained with.');
  if (sorting.fixed.htk ?? sorting.fixed.audio)
    return sorting.setAside(all, 'The front end has been given its settings.');
  const configs: Entry[] = [];
  for (const entry of all) {
    if (features && (await concerns(sorting, entry, features))) configs.push(entry);
    else sorting.setAside([entry], 'It does not say how the features in use are to be read or made.');
  }
  const distinct = new Map<string, Entry & { settings: Partial<FrontEnd> }>();
  for (const entry of configs) {
    const settings = await sorting.attempt(entry, (file) => readFitting(sorting, file, features!));
    const id = JSON.stringify(settings);
    if (settings && !distinct.has(id)) distinct.set(id, { ...entry, settings });
  }
  if (distinct.size === 0) return configs.forEach((entry) => sorting.confirmWithout(entry));
  const chosen = sorting.pick('config', 'Which config says how the features are to be read or made?', [
    ...distinct.values(),
  ]);
  Object.assign(sorting.frontEnd, chosen?.settings);
  sorting.setAside(
    configs.filter(({ path }) => path === chosen?.path),
    'Its settings have been copied into the front end.',
  );
  sorting.setAside(configs, passedOver(chosen));
}

/** Kaldi's conf folder also has options for decoding and pitch, and HTK's has HCopy's. */
async function concerns(sorting: Sorting, entry: Entry, { offer }: Source): Promise<boolean> {
  if (entry.format !== CONFIG_OF[offer.features!]) return false;
  if (entry.format === 'kaldi-config')
    return !/decode|pitch|plp|vad|cmvn|ivector|splice/i.test(baseName(entry.path));
  return !(await sorting.attempt(entry, readHtkConfig))?.forCoding;
}

/** A feature file that is damaged is no fault of the config, and is for the check to report. */
async function readFitting(
  sorting: Sorting,
  file: InputFile,
  { storage }: Source,
): Promise<Partial<FrontEnd>> {
  const settings = await readFeatureConfig(file);
  for (const path of settings.htk?.targetKind ? storage : []) {
    const header = await sorting.inputs.open(path).then(readHtkHeader).catch(unlessUserError);
    if (!header) continue;
    planConversion(path, header.kind, header.width, parseKind(settings.htk!.targetKind!)!);
    break;
  }
  return settings;
}
