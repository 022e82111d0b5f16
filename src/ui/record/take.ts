// One take from the microphone. However it ends, what was heard until then is kept.
import { create } from 'zustand';
import { messageOf, UserError } from '../../base/errors.ts';
import { joinedAll } from '../../base/matrix.ts';
import { cutAtPauses, cutIntoPieces, type Stretch } from '../../data/audio/pauses.ts';
import { Resampler } from '../../data/audio/resampler.ts';
import { NOISE, UNKNOWN } from '../../data/class-names.ts';
import { CLIP_RATE } from '../../worker/projects/clips.ts';
import { FULL_SCALE, levelOf } from '../controls/sound.ts';
import { microphone } from '../listen/microphone.ts';
import { holdUpRuns } from '../run/actions.ts';
import { addClips, checkRoom, OTHER_SOUNDS } from './actions.ts';

/** A take ends by itself after so many seconds. */
const LONGEST = { room: 20, speech: 120 };
/** No take gives more clips. */
const MOST_CLIPS = 400;
/** The words so far are counted anew after this many seconds. */
const COUNT_SECONDS = 0.3;
/** Of the samples of a take's clips. More at full scale than this can be heard. */
const MOST_CLIPPED = 0.002;

export interface Take {
  readonly label: string;
  readonly seconds: number;
  /** Of the last moment, from 0 to 1. */
  readonly level: number;
  /** Of a word, how many clips it would give now. */
  readonly clips: number;
}

export const useTake = create<{ take?: Take; problem?: string; advice?: string }>(() => ({}));

let session = { abort: new AbortController(), ended: Promise.resolve() };

export function startTake(label: string): void {
  const earlier = stopTake();
  const abort = new AbortController();
  const ended = earlier
    .then(() => record(label, abort.signal))
    .catch((error: unknown) => useTake.setState({ problem: messageOf(error) }))
    .then(() => useTake.setState({ take: undefined }));
  session = { abort, ended };
  holdUpRuns(stopTake);
}

/** Settles once its clips have been added. */
export function stopTake(): Promise<void> {
  session.abort.abort();
  // The browser may still be asking for the microphone, and there is nothing to wait for.
  if (useTake.getState().take?.seconds !== 0) return session.ended;
  useTake.setState({ take: undefined });
  return (session.ended = Promise.resolve());
}

addEventListener('beforeunload', (event) => useTake.getState().take && event.preventDefault());

async function record(label: string, signal: AbortSignal): Promise<void> {
  checkRoom(MOST_CLIPS);
  let take: Take = { label, seconds: 0, level: 0, clips: 0 };
  useTake.setState({ take }, true);
  const pieces: Float32Array[] = [];
  let resample: ReturnType<Resampler['stream']> | undefined;
  let countedAt = 0;
  try {
    for await (const [samples, sampleRate] of microphone(signal)) {
      resample ??= (await Resampler.create(sampleRate, CLIP_RATE)).stream();
      pieces.push(resample(samples, false));
      take = { ...take, seconds: take.seconds + samples.length / sampleRate, level: levelOf(samples) };
      if (!OTHER_SOUNDS.has(label) && take.seconds >= countedAt + COUNT_SECONDS) {
        take = { ...take, clips: cut(label, joinedAll(pieces)).length };
        countedAt = take.seconds;
      }
      useTake.setState({ take });
      if (take.seconds >= (label === NOISE ? LONGEST.room : LONGEST.speech)) return;
    }
    if (!signal.aborted)
      throw new UserError('The microphone has gone. What it heard is kept. Plug it in, and record again.');
  } finally {
    if (pieces.length > 0) keep(label, joinedAll(pieces));
  }
}

function keep(label: string, samples: Float32Array): void {
  const silent = samples.every((sample) => Math.abs(sample) < 1);
  const clips = silent ? [] : cut(label, samples).map(({ start, end }) => samples.subarray(start, end));
  if (clips.length > 0) addClips(label, clips);
  // Without it the browser may clear the clips when the disk runs low.
  navigator.storage?.persist().catch(() => {});
  useTake.setState({ advice: silent ? SILENT : adviceOn(clips) });
}

const SILENT = 'The microphone gave only silence. Unmute it, or choose another in the address bar.';

function adviceOn(clips: readonly Float32Array[]): string | undefined {
  if (clips.length === 0) return 'Nothing stood out from the noise. Come closer, and pause after each word.';
  const all = joinedAll(clips);
  const clipped = all.filter((sample) => Math.abs(sample) >= 0.99 * FULL_SCALE).length;
  return clipped > MOST_CLIPPED * all.length
    ? 'That was too loud for the microphone, and is distorted. Move back a little.'
    : undefined;
}

function cut(label: string, samples: Float32Array): Stretch[] {
  if (label === NOISE) return [{ start: 0, end: samples.length }];
  return (label === UNKNOWN ? cutIntoPieces : cutAtPauses)({ samples, sampleRate: CLIP_RATE });
}
