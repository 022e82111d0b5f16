// The protocol between the page and its worker: the page calls these methods, and its desks', through comlink.
import { DataDesk } from './data-desk.ts';
import { ProjectDesk } from './project-desk.ts';
import { Lens } from './lens.ts';
import { RunDesk } from './run-desk.ts';
import { PrivateFile } from './scratch.ts';
import { throttled } from './throttle.ts';

export class Studio {
  readonly data: DataDesk;
  readonly runs: RunDesk;
  readonly lens: Lens;
  readonly projects = new ProjectDesk();
  #exported?: PrivateFile;

  constructor(pageUrl: string) {
    this.data = new DataDesk(pageUrl);
    this.runs = new RunDesk(this.data);
    this.lens = new Lens(this.data, this.runs);
  }

  /** The model as it stands, as a file on disk that lasts until the next export is written. */
  async exportModel(runId: string, onProgress: (share: number) => void): Promise<File> {
    const model = await this.runs.model(runId);
    const { writeModel } = await import('../exchange/nerv-model.ts');
    const file = await PrivateFile.create();
    try {
      await writeModel(file, model, throttled(onProgress));
    } catch (error) {
      await file.remove();
      throw error;
    }
    await this.#exported?.remove();
    this.#exported = file;
    return file.toFile();
  }
}
