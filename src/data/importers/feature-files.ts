// Files that each hold the features of an utterance, whether a list or a folder leads to them.
// Each format's reader is loaded when it is first needed, which keeps it out of the page's first load.
import { UserError } from '../../base/errors.ts';
import { namesAudio } from '../../formats/endings.ts';
import { type Format, formatOf, FORMATS } from '../files/format.ts';
import { keyOf } from '../files/paths.ts';
import type { InputFile, Intake } from '../importer.ts';
import { importKaldiFeatures } from '../kaldi/features.ts';
import { type ListedFile, readFileList } from './file-lists.ts';
import type { HtkFeatures } from './htk-features.ts';
import type { Origin } from './origins.ts';
import { labelByRule, speakerByRule } from './path-rule.ts';
import type { Recordings } from './recordings.ts';

export interface FeatureFile extends Omit<ListedFile, 'path'> {
  readonly file: InputFile;
}

export class FeatureFiles {
  readonly #intake: Intake;
  /** What labels call the files. */
  readonly #names: readonly string[];
  readonly #given?: string;
  #htk?: HtkFeatures;
  #recordings?: Recordings;

  /** `label` is that of all the files, if their row has one. */
  constructor(intake: Intake, names: readonly string[], label?: string) {
    this.#intake = intake;
    this.#names = names;
    this.#given = label;
  }

  /** One bad file among many is left out, and the check lists it. */
  async add(entry: FeatureFile): Promise<void> {
    const intake = this.#intake;
    const format = formatOf(entry.file);
    if (format === 'recording')
      this.#recordings ??= await (await import('./recordings.ts')).Recordings.open(intake, this.#names);
    try {
      const origin = { name: entry.name, ...(await this.#read(entry, format)) };
      intake.origins.push(origin);
      await this.#label(entry.file.name, origin);
    } catch (error) {
      if (!(error instanceof UserError) || (this.#names.length === 1 && !intake.skipsUnreadable)) throw error;
      intake.skip(entry.key, error.message);
    }
  }

  async #read(entry: FeatureFile, format: Format): Promise<Omit<Origin, 'name'>> {
    const { key, file, segment } = entry;
    if (format === 'htk') {
      this.#htk ??= new (await import('./htk-features.ts')).HtkFeatures(this.#intake.frontEnd.htk);
      return { parts: [await this.#htk.add(key, file, this.#intake, segment)] };
    }
    if (segment)
      throw new UserError(`${file.name} is not an HTK feature file, so it cannot have a range of frames.`);
    if (format === 'recording') return this.#recordings!.add(entry);
    if (format === 'npy' || format === 'table') {
      const { addCsv, addNpy } = await import('./table-features.ts');
      return { parts: await (format === 'npy' ? addNpy : addCsv)(key, file, this.#intake) };
    }
    throw new UserError(
      `${file.name} is ${FORMATS[format]}, not a recording or HTK, CSV or .npy features. Convert or remove it.`,
    );
  }

  async #label(path: string, { parts }: Origin): Promise<void> {
    const { frontEnd, labelFiles } = this.#intake;
    const rule = labelFiles === 0 ? frontEnd.labelFrom : undefined;
    const label = this.#given ?? (rule && labelByRule(path, rule));
    const speaker = this.#given ? undefined : speakerByRule(path, frontEnd);
    for (const { key } of parts) {
      if (label !== undefined) await this.#intake.addLabels(key, { kind: 'utterance', label });
      if (speaker !== undefined) this.#intake.addSpeaker(key, speaker);
    }
  }
}

/** Reads a list of files, or else one of Kaldi's tables. Those have no magic number, so they take whatever is left. */
export async function importFeatures(file: InputFile, intake: Intake): Promise<void> {
  const list = await readFileList(file, intake);
  if (!list && intake.skipsUnreadable && namesAudio(file.name))
    return new FeatureFiles(intake, [file.name]).add({ key: file.name, name: file.name, file });
  if (!list) return importKaldiFeatures(file, intake);
  const files = new FeatureFiles(
    intake,
    list.entries.map(({ name }) => name),
  );
  const keys = list.kind === 'manifest' ? await intake.manifestKeys() : undefined;
  for (const entry of list.entries) {
    const key = keys ? (keys.get(entry.name) ?? keyOf(entry.name)) : entry.key;
    const own = await list.open(entry.path).catch((error: unknown) => {
      // Corpora with manifests are often passed on with a few recordings missing.
      if (!(error instanceof UserError) || !(keys || intake.skipsUnreadable)) throw error;
      intake.skip(key, error.message);
    });
    if (own) await files.add({ ...entry, key, file: own });
  }
}
