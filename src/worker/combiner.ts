import { InputFiles } from '../data/files/input-files.ts';
import type { CombineReport } from '../data/sequence/combine.ts';
import type { Combining } from '../data/sequence/packing.ts';
import { BrowserFiles } from './host/files.ts';
import { PrivateFile } from './host/scratch.ts';
import { throttled } from './throttle.ts';

export interface Combined {
  readonly report: CombineReport;
  /** On disk, until the next is written. */
  readonly file: File;
}

/** The page's combine-egs-discriminative. Its files are its own, so that it disturbs no check and no run. */
export class Combiner {
  #written?: PrivateFile;

  async combine(files: File[], settings: Combining, onProgress: (read: number) => void): Promise<Combined> {
    const [{ combineExamples }, { ArchiveWriter }] = await Promise.all([
      import('../data/sequence/combine.ts'),
      import('../formats/kaldi/archive-writer.ts'),
    ]);
    const [inputs, out] = [new InputFiles(BrowserFiles.of(files), []), await PrivateFile.create()];
    try {
      const archive = new ArchiveWriter(out, true);
      const paths = files.map(({ name }) => name);
      const report = await combineExamples(paths, inputs, archive, settings, throttled(onProgress));
      await archive.flush();
      await this.#written?.remove();
      this.#written = out;
      return { report, file: await out.toFile() };
    } catch (error) {
      await out.remove();
      throw error;
    } finally {
      await inputs.close();
    }
  }
}
