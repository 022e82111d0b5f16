import { create } from 'zustand';
import type { DataProgress } from '../../data/check/report.ts';
import type { Output } from '../../worker/models/writing.ts';
import { download } from '../controls/download.ts';
import { currentSubject, jobOfRun, jobOnData } from '../run/subject.ts';
import { callWorker, followWorker } from '../worker-client.ts';

/** Of the file that is being written. */
export const useExport = create<{ progress?: DataProgress }>(() => ({}));

let cancelled = false;

/** The file is called after the project, with `suffix`. */
export async function exportFile(output: Output, suffix: string): Promise<void> {
  const job = 'ending' in output ? jobOfRun() : jobOnData();
  cancelled = false;
  show({ task: 'Starting', fraction: 0 });
  try {
    const file = await followWorker(show, (studio, onProgress) =>
      studio.models.write(currentSubject(), job, output, onProgress),
    );
    download(file, job.project.name + suffix);
  } catch (error) {
    if (!cancelled) throw error;
  } finally {
    useExport.setState({ progress: undefined });
  }
}

export function exportForWeb(): Promise<void> {
  return exportFile({ ending: '.zip' }, '-web.zip');
}

function show(progress: DataProgress): void {
  useExport.setState({ progress });
}

export function cancelExport(): void {
  cancelled = true;
  void callWorker((studio) => studio.models.cancel('writing'));
}
