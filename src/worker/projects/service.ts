// Carries stored projects into files and back.
import { sourceOf } from '../host/file-reads.ts';
import { fileToDownload } from '../host/scratch.ts';
import type { RunRecord } from '../runs/record.ts';
import { loadRecords, saveRun } from '../runs/saved.ts';
import type { RunService } from '../runs/service.ts';
import type { Clip } from './clips.ts';
import type { ProjectContents } from './file.ts';

export class ProjectService {
  readonly #runs: RunService;

  constructor(runs: RunService) {
    this.#runs = runs;
  }

  /** It has the `unsaved` runs too. */
  async pack(projectId: string, contents: ProjectContents, unsaved: readonly RunRecord[]): Promise<Blob> {
    const { writeProjectFile } = await import('./file.ts');
    const records = new Map([...(await loadRecords(projectId)), ...unsaved].map((run) => [run.id, run]));
    return fileToDownload((sink) =>
      writeProjectFile(sink, contents, [...records.values()], (id, part) => this.#runs.load(id, part)),
    );
  }

  /** A zip with a folder for each label. */
  async packClips(clips: readonly Clip[]): Promise<Blob> {
    const { writeZip } = await import('../../formats/bundles/zip-writer.ts');
    const { addClips } = await import('./clips.ts');
    return fileToDownload((sink) => writeZip(sink, (add) => addClips(add, clips)));
  }

  /** A zip that cannot be listed is left to the data's reader, which says what is wrong with it. */
  async recognises(file: File): Promise<boolean> {
    const { isProjectFile } = await import('./file.ts');
    return sourceOf(file)
      .then(isProjectFile)
      .catch(() => false);
  }

  /** Stores the file's runs as those of `projectId`. If it fails, some may have been stored. */
  async unpack(file: File, projectId: string): Promise<ProjectContents> {
    const { readProjectFile } = await import('./file.ts');
    return readProjectFile(await sourceOf(file), projectId, saveRun);
  }
}
