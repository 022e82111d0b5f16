import { create } from 'zustand';
import { messageOf } from '../../../base/errors.ts';
import type { HeardWord } from '../../../worker/models/word-listener.ts';
import { whileSaving } from '../../run/actions.ts';
import { currentSubject } from '../../run/subject.ts';
import { usePanel } from '../../shell/panel-store.ts';
import { callWorker, followWorker } from '../../worker-client.ts';
import { useResults } from '../store.ts';
import { LEAST_THRESHOLD } from './trade-off.ts';

/** One that the user says has none of the words, so that each detection in it is a false alarm. */
export interface Recording {
  readonly name: string;
  readonly seconds: number;
  readonly detections: readonly HeardWord[];
}

interface Searched {
  /** Stands for the weights that the recordings were heard with. */
  readonly weights?: string;
  readonly recordings: readonly Recording[];
  readonly hearing?: { readonly name: string; readonly share: number };
  readonly problem?: string;
}

export const useSearched = create<Searched>(() => ({ recordings: [] }));

/** Stands for the search whose outcome is wanted. */
let searching: symbol | undefined;

/** What other weights have heard is forgotten. */
export function followWeights(weights: string): void {
  if (useSearched.getState().weights === weights) return;
  cancelSearch();
  useSearched.setState({ weights, recordings: [] }, true);
}

export async function search(files: readonly File[]): Promise<void> {
  const job = (searching = Symbol());
  const publish = (state: Partial<Searched>): void => void (job === searching && useSearched.setState(state));
  const problems: string[] = [];
  for (const file of files) {
    const { name } = file;
    const show = (share: number): void => publish({ hearing: { name, share } });
    if (job !== searching) return;
    show(0);
    try {
      const found = await followWorker(show, (studio, onProgress) =>
        studio.models.search(currentSubject(), file, LEAST_THRESHOLD, onProgress),
      );
      // The same recording must not count twice.
      const others = useSearched
        .getState()
        .recordings.filter((own) => own.name !== name || own.seconds !== found.seconds);
      publish({ recordings: [...others, { name, ...found }] });
      if (job === searching && found.detections.length > 0) usePanel.setState({ enlarged: true });
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  publish({ hearing: undefined, problem: problems.join('\n') });
}

export function cancelSearch(): void {
  searching = undefined;
  if (useSearched.getState().hearing) void callWorker((studio) => studio.models.cancel('searching'));
  useSearched.setState({ hearing: undefined });
}

export function forget(recording: Recording): void {
  useSearched.setState(({ recordings }) => ({ recordings: recordings.filter((own) => own !== recording) }));
}

/** It becomes the model's own. */
export function setThreshold(threshold: number): void {
  useResults.setState(({ keywords }) => ({ keywords: { ...keywords!, threshold } }));
  void whileSaving(callWorker((studio) => studio.runs.setThreshold(currentSubject().run, threshold)));
}
