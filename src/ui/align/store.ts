import { create } from 'zustand';
import { messageOf } from '../../base/errors.ts';
import type { DataProgress } from '../../data/check/report.ts';
import type { AlignedExample, AlignmentFormat, AlignmentSummary } from '../../worker/models/alignment.ts';
import { download } from '../controls/download.ts';
import { useProject } from '../project/store.ts';
import { currentSubject, jobOnData } from '../run/subject.ts';
import { usePanel } from '../shell/panel-store.ts';
import { callWorker, followWorker } from '../worker-client.ts';

interface AlignState {
  /** Stands for the model and the data that the rest is about. */
  readonly about?: string;
  readonly progress?: DataProgress;
  readonly problem?: string;
  readonly summary?: AlignmentSummary;
  readonly shown?: AlignedExample;
}

const SUFFIXES: Record<AlignmentFormat, string> = { textgrids: '-textgrids.zip', ctm: '.ctm' };

export const useAlignment = create<AlignState>(() => ({}));

/** These stand for the request whose answer is wanted. */
let aligning: symbol | undefined;
let looking: symbol | undefined;

export async function alignAll(about: string): Promise<void> {
  const job = (aligning = looking = Symbol());
  const publish = (state: AlignState): void => {
    if (job === aligning) useAlignment.setState({ about, ...state }, true);
  };
  const show = (progress: DataProgress): void => publish({ progress });
  show({ task: 'Opening the data', fraction: 0 });
  publish(
    await followWorker(show, (studio, onProgress) =>
      studio.models.align(currentSubject(), jobOnData(), onProgress),
    ).then(
      (summary) => ({ summary }),
      (error: unknown) => ({ problem: messageOf(error) }),
    ),
  );
}

export function cancelAligning(): void {
  aligning = undefined;
  useAlignment.setState({ progress: undefined });
  void callWorker((studio) => studio.models.cancel('aligning'));
}

export async function showAligned(key: string): Promise<void> {
  const job = (looking = Symbol());
  const shown = await callWorker((studio) => studio.models.aligned(key));
  if (job !== looking) return;
  useAlignment.setState({ shown });
  usePanel.setState({ enlarged: true });
}

export async function downloadAlignment(format: AlignmentFormat): Promise<void> {
  const file = await callWorker((studio) => studio.models.alignmentFile(format));
  download(file, (useProject.getState().name || 'alignment') + SUFFIXES[format]);
}
