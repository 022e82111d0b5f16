// Rows of a project that stand for files named after their utterances: a folder, a bundle, a pattern or one file.
import { unlessUserError, UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { getOrInsert, groupsOf } from '../../base/lists.ts';
import { namesAudio } from '../../formats/endings.ts';
import { type DataFile, SET_NAMES } from '../config.ts';
import type { Format } from '../files/format.ts';
import { endingOf, isLitter, isNoise, isNote, keysOf, withoutEnding } from '../files/paths.ts';
import { mayBeSidecar, recordingStems } from '../files/sidecars.ts';
import { survey, type Surveyed } from '../files/survey.ts';
import type { InputFile, Intake } from '../importer.ts';
import { FeatureFiles } from './feature-files.ts';
import { noteUnmatched, originIndexOf } from './origins.ts';
import { addTextGrid, addTrack } from './timed-labels.ts';

const FEATURE_FORMATS: readonly Format[] = ['recording', 'htk', 'npy', 'table'];
const LABEL_FORMATS: readonly Format[] = [
  'sidecar',
  'track',
  'textgrid',
  'transcripts',
  'npy',
  'table',
  'names',
];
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
  readonly #lists = new Map<string, Promise<string[]>>();
  readonly #keys = new Map<string, Promise<Map<string, string>>>();

  #noise?: Promise<Set<string>>;
  #stems?: Promise<Set<string>>;

  constructor(files: FileHost, rows: readonly DataFile[]) {
    this.#files = files;
    this.#rows = rows;
  }

  /** The files that a row of features or labels stands for, if they are of such a format. */
  at({ path, role }: Pick<DataFile, 'path' | 'role'>): Promise<Folder | undefined> {
    return getOrInsert(this.#folders, `${role} ${path}`, () => this.#find(path, role === 'features'));
  }

  async import(row: DataFile, { format, paths }: Folder, open: OpenMember, intake: Intake): Promise<void> {
    if (row.role !== 'features') return importLabelFolder(row.role, format, paths, open, intake);
    const keys = await this.#keysIn(row.stream);
    const features = new FeatureFiles(intake, paths.map(withoutEnding), row.label);
    for (const [done, path] of paths.entries()) {
      await features.add({ key: keys.get(path)!, name: withoutEnding(path), file: await open(path, done) });
    }
  }

  /** A folder may hold notes and a table too, but it stands for files of one kind. */
  async #find(path: string, areFeatures: boolean): Promise<Folder | undefined> {
    const formats = areFeatures ? FEATURE_FORMATS : LABEL_FORMATS;
    const listed = await this.#list(path);
    const noise =
      areFeatures && listed.length > 1 ? await (this.#noise ??= this.#filesOf(['noise'])) : undefined;
    const isOwn = (member: string): boolean =>
      !isLitter(member, path) && !isNoise(member, path) && !noise?.has(member);
    const paths = listed.length > 0 ? listed.filter(isOwn) : [path];
    const stems =
      !areFeatures && paths.some(mayBeSidecar)
        ? await (this.#stems ??= this.#filesOf(['features', 'ignored']).then(recordingStems))
        : undefined;
    const surveyed = await survey(paths, this.#files, undefined, stems);
    const kinds = groupsOf(surveyed, (file) => endingOf(file.path)).sort((a, b) => b.length - a.length);
    const formatIn = (files: Surveyed[]): Format | undefined =>
      formats.find((format) => files.some((file) => file.format === format));
    const readable = kinds.filter(formatIn);
    const [kind, rival] = [...readable.filter((files) => formatIn(files) === 'recording'), ...readable];
    const hasArchives = surveyed.some(({ format }) => format === 'archive' || format === 'mlf');
    if (!kind || (hasArchives && kind.length < 3)) return undefined;
    const format = formatIn(kind)!;
    const refuse = (other: Surveyed[]): never => {
      const [a, b] = [kind, other]
        .sort((x, y) => y.length - x.length)
        .map((files) => endingOf(files[0].path));
      throw new UserError(
        `${path} holds both ${a} and ${b} files. Name the ones to use, as in '${path}/**/*${a}'.`,
      );
    };
    if (format === 'recording') {
      const others = readable.filter((files) => formatIn(files) !== 'recording');
      const labels = others.length > 0 ? await this.#labelFiles() : undefined;
      for (const files of others.filter(([first]) => !labels?.has(first.path))) {
        // A stray file is no rival of many recordings, and nor is a table for each set.
        const few = formatIn(files) === 'table' ? SET_NAMES.length + 1 : Math.min(1, kind.length - 1);
        if (files.length > few) refuse(files);
      }
      // Audio that cannot be read is kept in, so that the check lists it.
      const audio = kinds.filter((files) =>
        files.some((file) => AUDIO_FORMATS.includes(file.format) || namesAudio(file.path)),
      );
      return { format, paths: audio.flatMap((files) => files.map((file) => file.path)).sort() };
    }
    if (rival && rival.length > 1) refuse(rival);
    // Notes have the same ending as transcripts.
    const isText = format === 'sidecar' || format === 'transcripts';
    const own = isText ? kind.filter((file) => file.format === format && !isNote(file.path)) : kind;
    return { format, paths: own.map((file) => file.path) };
  }

  #list(path: string): Promise<string[]> {
    return getOrInsert(this.#lists, path, () => this.#files.list(path));
  }

  /** A row that cannot be listed is reported where it is read. */
  async #filesOf(roles: readonly DataFile['role'][]): Promise<Set<string>> {
    const files = new Set<string>();
    for (const { path } of this.#rows.filter(({ role }) => roles.includes(role)))
      for (const file of (await this.#list(path).catch(unlessUserError)) ?? []) files.add(file);
    return files;
  }

  async #labelFiles(): Promise<Set<string>> {
    const folders = await Promise.all(
      this.#rows.filter(({ role }) => role === 'labels').map((row) => this.at(row)),
    );
    return new Set(folders.flatMap((folder) => folder?.paths ?? []));
  }

  /** Keys differ over all sets, since folders of different recordings often repeat names such as 001.wav. */
  #keysIn(stream: string): Promise<Map<string, string>> {
    return getOrInsert(this.#keys, stream, async () => {
      const folders: (readonly string[])[] = [];
      for (const row of this.#rows) {
        if (row.role === 'features' && row.stream === stream) folders.push((await this.at(row))?.paths ?? []);
      }
      const paths = folders.flat();
      return new Map(keysOf(paths.map(withoutEnding)).map((key, i) => [paths[i], key]));
    });
  }
}

async function importLabelFolder(
  role: DataFile['role'],
  format: Format,
  paths: readonly string[],
  open: OpenMember,
  intake: Intake,
): Promise<void> {
  const { addCuts, importSidecars, importTranscripts } = await import('./transcripts.ts');
  if (format === 'sidecar') return importSidecars(paths, open, intake);
  if (format === 'transcripts') return importTranscripts(paths, open, intake);
  const { addTable } = await import('./table-labels.ts');
  const paired = originIndexOf(intake).pair(paths);
  // One table of features and one of labels belong together, whatever they are called.
  const partner =
    paths.length === 1 && intake.labelFiles === 1 && intake.origins.length === 1
      ? intake.origins[0]
      : undefined;
  for (const [done, path] of paths.entries()) {
    const own = paired.get(path) ?? partner;
    if (format === 'track' || format === 'textgrid') {
      if (own && format === 'textgrid' && (await addCuts(intake, own))) continue;
      if (own) await (format === 'track' ? addTrack : addTextGrid)(await open(path, done), own, intake);
      else await noteUnmatched(intake, [path]);
      continue;
    }
    await addTable(await open(path, done), role === 'labels', own, intake);
  }
}
