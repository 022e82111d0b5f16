import { getOrInsert, groupBy } from '../base/lists.ts';
import type { Finding, Watch } from './check/report.ts';
import type { DataConfig, DataFile, FrontEnd, Role, SetName } from './config.ts';
import type { InputFiles } from './files/input-files.ts';

import type { InputFile, Intake } from './importer.ts';
import { importFeatures } from './importers/feature-files.ts';
import type { Folder } from './importers/folder.ts';
import { importLabels } from './importers/label-files.ts';
import type { Origin } from './importers/origins.ts';
import { speakerByRule } from './importers/path-rule.ts';

/** The part of an intake that receives what importers find. */
export type Receiver = Pick<Intake, 'addFeatures' | 'addLabels' | 'addSpeaker' | 'keys' | 'has' | 'skip'>;

/** What reading any set needs. */
export interface Setting extends Watch {
  readonly data: DataConfig;
  readonly frontEnd: FrontEnd;
  /** The front end that the model in hand was trained with. */
  readonly record?: FrontEnd;
  /** Whether utterances may be played, so that those far into a compressed recording are kept once decoded. */
  readonly keepsSound?: boolean;
  /** Whether a long recording with no segments is cut at its pauses. Each piece's key is the recording's, a space and a number. */
  readonly cutsAtPauses?: boolean;
  /** With it, a model is applied to the recordings that can be read, and this hears of the others. */
  onUnreadable?(finding: Finding): void;
}

/** The project's files as one set sees them. */
export class SetFiles {
  readonly set: SetName;
  readonly setting: Setting;
  readonly inputs: InputFiles;
  readonly origins: Origin[];
  readonly #rows: ReadonlyMap<Role, readonly DataFile[]>;
  readonly #made = new Map<unknown, unknown>();

  constructor(set: SetName, setting: Setting, inputs: InputFiles, origins: Origin[] = []) {
    this.origins = origins;
    this.set = set;
    this.setting = setting;
    this.inputs = inputs;
    const own = setting.data.files.filter((file) => file.set === set || file.set === 'all');
    this.#rows = groupBy(own, ({ role }) => role);
  }

  /** The rows of the project that have a role and serve this set. */
  listed(role: Role): readonly DataFile[] {
    return this.#rows.get(role) ?? [];
  }

  /** Opens the files of a role one at a time, and reports how far each has been read. */
  async *each(role: Role): AsyncGenerator<InputFile, void> {
    for (const { path } of this.listed(role)) {
      for (const member of await this.inputs.expand(path))
        yield watched(await this.inputs.open(member), (fraction) => this.#report(member, fraction));
    }
  }

  /** Hands a file of features or of labels, or a folder of them, to its importers. */
  async import(row: DataFile, receiver: Receiver): Promise<void> {
    const { path, role } = row;
    const intake = this.#intake(receiver, row.stream);
    const report = (fraction: number): void => this.#report(path, fraction);
    const folder = await this.#folderOf(row);
    if (folder) {
      const open = (member: string, done: number): Promise<InputFile> => {
        report(done / folder.paths.length);
        return this.inputs.open(member);
      };
      return this.inputs.folders.import(row, folder, open, intake);
    }
    const read = role === 'features' ? importFeatures : importLabels;
    const members = await this.inputs.expand(path);
    for (const [done, member] of members.entries()) {
      let importing = true;
      const file = watched(await this.inputs.open(member), (fraction) => {
        // Training reads the same file later.
        if (importing) report((done + fraction) / members.length);
      });
      await read(file, intake);
      importing = false;
    }
  }

  /** A file that a cv or test list names is not trained on, though it lies in the training folder. */
  async #folderOf(row: DataFile): Promise<Folder | undefined> {
    const folder = await this.inputs.folders.at(row);
    if (!folder || row.role !== 'features' || row.set !== 'train') return folder;
    const held = await this.inputs.held();
    return { ...folder, paths: folder.paths.filter((path) => !held.has(path)) };
  }

  #report(path: string, fraction: number): void {
    this.setting.signal?.throwIfAborted();
    this.setting.onProgress?.({ task: `Reading ${path}`, fraction });
  }

  #intake(receiver: Receiver, stream: string): Intake {
    const { frontEnd, signal } = this.setting;
    const { framePeriod } = frontEnd;
    const intake: Intake = {
      ...receiver,
      addFeatures: (key, features, details) =>
        receiver.addFeatures(key, features, {
          ...details,
          period: details?.period ?? (framePeriod && framePeriod / 1000),
          speaker: details?.speaker ?? speakerByRule(key, frontEnd),
        }),
      frontEnd: { ...frontEnd, htk: frontEnd.htkByStream?.[stream] ?? frontEnd.htk },
      stream,
      origins: this.origins,
      once: <T>(make: (own: Intake) => T) => getOrInsert(this.#made, make, () => make(intake)) as T,
      labelFiles: this.listed('labels').length,
      sounds: this.setting.keepsSound ? this.inputs.sounds : undefined,
      cutsAtPauses: this.setting.cutsAtPauses,
      skipsUnreadable: this.setting.onUnreadable !== undefined,
      scratch: () => this.inputs.temporary(),
      labelRows: () => Promise.all(this.listed('labels').map((row) => this.inputs.filesOf(row))),
      manifestKeys: () => this.inputs.manifestKeys(),
      sideFiles: (role) => this.each(role),
      openListed: (path, list) => {
        signal?.throwIfAborted();
        return this.inputs.openListed(path, list);
      },
    };
    return intake;
  }
}

/** Reports, at each read, the share of the file that reading has reached. */
function watched(file: InputFile, report: (fraction: number) => void): InputFile {
  let reached = 0;
  const read: InputFile['read'] = async (offset, length) => {
    reached = Math.max(reached, offset + length);
    report(Math.min(1, reached / file.size));
    return file.read(offset, length);
  };
  return { ...file, read };
}
