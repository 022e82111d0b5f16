// Carries stored projects into files and back.
import { sourceOf } from '../host/file-reads.ts';
import { PrivateFile } from '../host/scratch.ts';
import { loadModel, loadRecords, saveRun } from '../runs/saved.ts';
import type { ProjectContents } from './file.ts';

export class ProjectDesk {
  #written?: PrivateFile;

  /** Gives a file on disk that lasts until the next is written. */
  async pack(projectId: string, contents: ProjectContents): Promise<File> {
    const { writeProjectFile } = await import('./file.ts');
    const records = await loadRecords(projectId);
    await this.#written?.remove();
    this.#written = undefined;
    this.#written = await PrivateFile.filledBy((sink) =>
      writeProjectFile(sink, contents, records, loadModel),
    );
    return this.#written.toFile();
  }

  /** Stores the file's runs as those of `projectId`. If it fails, some may have been stored. */
  async unpack(file: File, projectId: string): Promise<ProjectContents> {
    const { readProjectFile } = await import('./file.ts');
    return readProjectFile(await sourceOf(file), projectId, saveRun);
  }
}
