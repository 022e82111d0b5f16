import { create } from 'zustand';
import { messageOf } from '../../base/errors.ts';
import { baseName } from '../../data/files/paths.ts';
import type { Classes } from '../../data/types.ts';
import { extended, type Trace } from '../../inference/trace.ts';
import type { Example } from '../../worker/models/example.ts';
import type { Listening } from '../../worker/models/listener.ts';
import { currentSubject } from '../run/subject.ts';
import { callWorker, followWorker } from '../worker-client.ts';
import { microphone } from './microphone.ts';

export const LIVE_FRAMES = 300;

interface ListenState {
  readonly live?: boolean;
  readonly problem?: string;
  /** The recording that is being heard, and how much of it has been. */
  readonly hearing?: { readonly name: string; readonly share: number };
  /** A recording has a name, and the microphone none. */
  readonly heard?: { readonly name?: string; readonly example: Example; readonly classes: Classes };
}

export const useListen = create<ListenState>(() => ({}));

let session = { abort: new AbortController(), ended: Promise.resolve() };

export function stopListening(): void {
  session.abort.abort();
  useListen.setState({ live: false, hearing: undefined });
}

export function listenToMicrophone(): void {
  begin({ live: true }, async ({ classes, period }, signal) => {
    let trace: Trace | undefined;
    for await (const [samples, sampleRate] of microphone(signal)) {
      trace = extended(
        trace,
        await callWorker((studio) => studio.models.hear(samples, sampleRate)),
        LIVE_FRAMES,
      );
      if (!signal.aborted) useListen.setState({ heard: { example: { ...trace, period }, classes } });
    }
  });
}

/** A file of the user's, or the path of one of the demo's. */
export function listenToFile(file: File | string): void {
  const name = file instanceof File ? file.name : baseName(file);
  begin({ hearing: { name, share: 0 } }, async ({ classes }, signal) => {
    const example = await followWorker<number, Example>(
      (share) => signal.aborted || useListen.setState({ hearing: { name, share } }),
      (studio, onProgress) => studio.models.hearFile(file, onProgress),
    );
    if (!signal.aborted) useListen.setState({ heard: { name, example, classes } });
  });
}

/** The worker has one listener, so each session waits for the last to end. */
function begin(state: ListenState, work: (model: Listening, signal: AbortSignal) => Promise<void>): void {
  stopListening();
  useListen.setState(state, true);
  const abort = new AbortController();
  const { signal } = abort;
  const ended = session.ended.then(async () => {
    try {
      const model = await callWorker((studio) => studio.models.listen(currentSubject()));
      if (!signal.aborted) await work(model, signal);
    } catch (error) {
      if (!signal.aborted) useListen.setState({ problem: messageOf(error) });
    }
    if (!signal.aborted) stopListening();
  });
  session = { abort, ended };
}
