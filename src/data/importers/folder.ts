// Rows of a project that stand for files named after their utterances: a folder, a bundle, a pattern or one file.
import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { groupsOf } from '../../base/lists.ts';
import type { DataFile } from '../config.ts';
import type { Format } from '../files/format.ts';
import { endingOf, isLitter, keysOf, withoutEnding } from '../files/paths.ts';
import { survey, type Surveyed } from '../files/survey.ts';
import type { InputFile, Intake } from '../importer.ts';
import { FeatureFiles } from './feature-files.ts';
import { noteUnmatched, originsByLabel, originsOf } from './origins.ts';
import { addTextGrid, addTrack } from './timed-labels.ts';

const FEATURE_FORMATS: readonly Format[] = ['recording', 'htk', 'npy', 'table'];
const LABEL_FORMATS: readonly Format[] = ['track', 'textgrid', 'npy', 'table', 'names'];
const AUDIO_FORMATS: readonly Format[] = ['recording', 'other-audio'];

export interface Folder {
  readonly format: Format;
  readonly paths: readonly string[];
}

/** Opens the files of a folder in turn, and may report progress and stop. */
export type OpenMember = (path: string, done: number) => Promise<InputFile>;

export class Folders {
  readonly #files: FileHost;
  readonly #rows: readonly DataFile[];
  readonly #folders = new Map<string, Promise<Folder | undefined>>();
  readonly #keys = new Map<string, Promise<Map<string, string>>>();

  constructor(files: FileHost, rows: readonly DataFile[]) {
    this.#files = files;
    this.#rows = rows;
  }

  /** The files that a row of features or labels stands for, if they are of such a format. */
  at({ path, role }: Pick<DataFile, 'path' | 'role'>): Promise<Folder | undefined> {
    const id = `${role} ${path}`;
    if (!this.#folders.has(id))
      this.#folders.set(id, this.#find(path, role === 'features' ? FEATURE_FORMATS : LABEL_FORMATS));
    return this.#folders.get(id)!;
  }

  async import(row: DataFile, { format, paths }: Folder, open: OpenMember, intake: Intake): Promise<void> {
    if (row.role !== 'features') return importLabels(row.role, format, paths, open, intake);
    const keys = await this.#keysIn(row.stream);
    const features = new FeatureFiles(intake, paths.length);
    for (const [done, path] of paths.entries()) {
      await features.add({ key: keys.get(path)!, name: withoutEnding(path), file: await open(path, done) });
    }
  }

  /** A folder may hold notes and a table too, but it stands for files of one kind. */
  async #find(path: string, formats: readonly Format[]): Promise<Folder | undefined> {
    const listed = await this.#files.list(path);
    const paths = listed.length > 0 ? listed.filter((member) => !isLitter(member, path)) : [path];
    const surveyed = await survey(paths, this.#files);
    const kinds = groupsOf(surveyed, (file) => endingOf(file.path)).sort((a, b) => b.length - a.length);
    const formatIn = (files: Surveyed[]): Format | undefined =>
      formats.find((format) => files.some((file) => file.format === format));
    const readable = kinds.filter(formatIn);
    const [kind, rival] = [...readable.filter((files) => formatIn(files) === 'recording'), ...readable];
    const hasArchives = surveyed.some(({ format }) => format === 'archive' || format === 'mlf');
    if (!kind || (hasArchives && kind.length < 3)) return undefined;
    const format = formatIn(kind)!;
    if (format === 'recording') {
      // Audio that cannot be read is kept in, so that the check lists it.
      const audio = kinds.filter((files) => files.some((file) => AUDIO_FORMATS.includes(file.format)));
      return { format, paths: audio.flatMap((files) => files.map((file) => file.path)).sort() };
    }
    if (rival && rival.length > 1) {
      const [a, b] = [kind, rival].map((files) => endingOf(files[0].path));
      throw new UserError(
        `${path} holds both ${a} and ${b} files. Name the ones to use, as in '${path}/**/*${a}'.`,
      );
    }
    return { format, paths: kind.map((file) => file.path) };
  }

  /** Keys differ over all sets, since folders of different recordings often repeat names such as 001.wav. */
  #keysIn(stream: string): Promise<Map<string, string>> {
    const make = async (): Promise<Map<string, string>> => {
      const folders: (readonly string[])[] = [];
      for (const row of this.#rows) {
        if (row.role === 'features' && row.stream === stream) folders.push((await this.at(row))?.paths ?? []);
      }
      const paths = folders.flat();
      return new Map(keysOf(paths.map(withoutEnding)).map((key, i) => [paths[i], key]));
    };
    if (!this.#keys.has(stream)) this.#keys.set(stream, make());
    return this.#keys.get(stream)!;
  }
}

async function importLabels(
  role: DataFile['role'],
  format: Format,
  paths: readonly string[],
  open: OpenMember,
  intake: Intake,
): Promise<void> {
  const { addTableLabels, addTableSpeakers } = await import('./table-labels.ts');
  const origins = originsOf(intake);
  const paired = originsByLabel(origins, paths);
  // One table of features and one of labels belong together, whatever they are called.
  const partner =
    paths.length === 1 && intake.labelFiles === 1 && intake.origins.length === 1
      ? intake.origins[0]
      : undefined;
  for (const [done, path] of paths.entries()) {
    const own = paired.get(path) ?? partner;
    if (format === 'track' || format === 'textgrid') {
      if (own) await (format === 'track' ? addTrack : addTextGrid)(await open(path, done), own, intake);
      else await noteUnmatched(intake, [path]);
      continue;
    }
    const file = await open(path, done);
    if (role === 'labels') await addTableLabels(file, own, origins, intake);
    if (format === 'table') await addTableSpeakers(file, own, origins, intake);
  }
}
