import { create } from 'zustand';
import { messageOf } from '../../base/errors.ts';
import { baseName } from '../../data/files/paths.ts';
import type { Classes } from '../../data/types.ts';
import { extended, type Trace } from '../../inference/trace.ts';
import type { Example } from '../../worker/models/example.ts';
import type { Listening } from '../../worker/models/listener.ts';
import type { Words } from '../../worker/models/word-listener.ts';
import { levelOf } from '../controls/sound.ts';
import { currentSubject } from '../run/subject.ts';
import { callWorker, followWorker } from '../worker-client.ts';
import { microphone } from './microphone.ts';

export const LIVE_FRAMES = 300;

/** Of a long spell at the microphone, only so many of the latest are kept. */
const LIVE_DETECTIONS = 200;

/** A recording has a name, and the microphone none. */
export type HeardWords = Words & NonNullable<Listening['words']> & { readonly name?: string };

interface ListenState {
  readonly live?: boolean;
  readonly problem?: string;
  /** The recording that is being heard, and how much of it has been. */
  readonly hearing?: { readonly name: string; readonly share: number };
  /** A recording has a name, and the microphone none. */
  readonly heard?: { readonly name?: string; readonly example: Example; readonly classes: Classes };
  /** In its place, from a keyword model or a recogniser. */
  readonly words?: HeardWords;
  /** The microphone's, from 0 to 1. */
  readonly level?: number;
}

export const useListen = create<ListenState>(() => ({}));

let session = { abort: new AbortController(), ended: Promise.resolve() };

export function stopListening(): void {
  session.abort.abort();
  if (useListen.getState().hearing) void callWorker((studio) => studio.models.cancel('listening'));
  useListen.setState({ live: false, hearing: undefined });
}

export function listenToMicrophone(): void {
  begin({ live: true }, async ({ classes, period, words }, signal) => {
    if (words) return listenForWords({ ...words, detections: [], text: '' }, signal);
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

async function listenForWords(words: HeardWords, signal: AbortSignal): Promise<void> {
  useListen.setState({ words });
  const hear = async (samples: Float32Array, sampleRate: number, last: boolean): Promise<void> => {
    const { detections, text } = await callWorker((studio) =>
      studio.models.hearWords(samples, sampleRate, last),
    );
    // What comes after a stop is still shown, unless something else has taken its place.
    if (useListen.getState().words !== words) return;
    if (detections.length > 0 || text !== words.text)
      words = { ...words, text, detections: [...words.detections, ...detections].slice(-LIVE_DETECTIONS) };
    useListen.setState({ words, level: levelOf(samples) });
  };
  let rate: number | undefined;
  for await (const [samples, sampleRate] of microphone(signal))
    await hear(samples, (rate = sampleRate), false);
  if (rate) await hear(new Float32Array(0), rate, true);
}

/** A file of the user's, or the path of one of the demo's. */
export function listenToFile(file: File | string): void {
  const name = file instanceof File ? file.name : baseName(file);
  begin({ hearing: { name, share: 0 } }, async ({ classes, words }, signal) => {
    const show = (share: number): unknown =>
      signal.aborted || useListen.setState({ hearing: { name, share } });
    if (words) {
      const found = await followWorker<number, Words>(show, (studio, onProgress) =>
        studio.models.hearWordsIn(file, onProgress),
      );
      if (!signal.aborted) useListen.setState({ words: { ...words, ...found, name } });
      return;
    }
    const example = await followWorker<number, Example>(show, (studio, onProgress) =>
      studio.models.hearFile(file, onProgress),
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
