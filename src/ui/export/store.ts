import { proxy } from 'comlink';
import { create } from 'zustand';
import type { DataProgress } from '../../data/check/report.ts';
import type { Output } from '../../worker/models/writing.ts';
import { download } from '../shell/download.ts';
import { callWorker } from '../worker-client.ts';
import { currentSubject, jobOfRun, jobOnData } from './subject.ts';

/** Of the file that is being written. */
export const useExport = create<{ progress?: DataProgress }>(() => ({}));

let cancelled = false;

/** The file is called after the project, with `suffix`. */
export async function exportFile(output: Output, suffix: string): Promise<void> {
  const job = 'ending' in output ? jobOfRun() : jobOnData();
  const onProgress = proxy((progress: DataProgress) => {
    if (useExport.getState().progress) useExport.setState({ progress });
  });
  cancelled = false;
  useExport.setState({ progress: { task: 'Starting', fraction: 0 } });
  try {
    const file = await callWorker((studio) => studio.models.write(currentSubject(), job, output, onProgress));
    download(file, job.project.name + suffix);
  } catch (error) {
    if (!cancelled) throw error;
  } finally {
    useExport.setState({ progress: undefined });
  }
}

export function cancelExport(): void {
  cancelled = true;
  void callWorker((studio) => studio.models.cancel('writing'));
}
