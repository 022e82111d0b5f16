// A config's settings go into the front end, so the file itself has no role.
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
import { type Entry, passedOver, type Plan, type Source } from './plan.ts';

const CONFIG_OF: Partial<Record<Family, Format>> = { htk: 'htk-config', recording: 'kaldi-config' };

export async function chooseConfig(plan: Plan, features: Source | undefined): Promise<void> {
  const all = [...plan.undecided('htk-config'), ...plan.undecided('kaldi-config')];
  if (plan.fixed.htk ?? plan.fixed.audio)
    return plan.setAside(all, 'The front end has been given its settings.');
  const configs: Entry[] = [];
  for (const entry of all) {
    if (features && (await concerns(plan, entry, features))) configs.push(entry);
    else plan.setAside([entry], 'It does not say how the features in use are to be read or made.');
  }
  const distinct = new Map<string, Entry & { settings: Partial<FrontEnd> }>();
  for (const entry of configs) {
    const settings = await plan.attempt(entry, (file) => readFitting(plan, file, features!));
    const id = JSON.stringify(settings);
    if (settings && !distinct.has(id)) distinct.set(id, { ...entry, settings });
  }
  if (distinct.size === 0) return configs.forEach((entry) => plan.confirmWithout(entry));
  const chosen = plan.pick('config', 'Which config says how the features are to be read or made?', [
    ...distinct.values(),
  ]);
  Object.assign(plan.frontEnd, chosen?.settings);
  plan.setAside(
    configs.filter(({ path }) => path === chosen?.path),
    'Its settings have been copied into the front end.',
  );
  plan.setAside(configs, passedOver(chosen));
}

/** Kaldi's conf folder also has options for decoding and pitch, and HTK's has HCopy's. */
async function concerns(plan: Plan, entry: Entry, { offer }: Source): Promise<boolean> {
  if (entry.format !== CONFIG_OF[offer.features!]) return false;
  if (entry.format === 'kaldi-config')
    return !/decode|pitch|plp|vad|cmvn|ivector|splice/i.test(baseName(entry.path));
  return !(await plan.attempt(entry, readHtkConfig))?.forCoding;
}

async function readFitting(
  plan: Plan,
  file: InputFile,
  { storage: [first] }: Source,
): Promise<Partial<FrontEnd>> {
  const settings = await readFeatureConfig(file);
  if (settings.htk?.targetKind) {
    const { kind, width } = await readHtkHeader(await plan.inputs.open(first));
    planConversion(first, kind, width, parseKind(settings.htk.targetKind)!);
  }
  return settings;
}
