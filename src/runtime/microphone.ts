import { messageOf, UserError } from '../base/errors.ts';
import { joined } from '../base/matrix.ts';
import { FULL_SCALE } from '../formats/audio/recording.ts';
import type { Piece } from './capture.ts';

/** If the model falls further behind than this, the oldest sound is let go. */
const MOST_WAITING_SECONDS = 2;

/**
 * Gives the microphone's sound, on the scale of 16-bit integers, until `signal` aborts or the device goes. All that came during a wait is one
 * piece. `captureUrl` is the address of capture.ts.
 */
export async function* microphonePieces(
  signal: AbortSignal,
  captureUrl: string,
  options?: AudioContextOptions,
): AsyncGenerator<[Piece, number], void> {
  const stream = await openMicrophone();
  const [track] = stream.getTracks();
  const audio = new AudioContext(options);
  try {
    await audio.audioWorklet.addModule(captureUrl);
    const node = new AudioWorkletNode(audio, 'capture', {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: 'explicit',
    });
    let waiting: Piece = new Float32Array(0);
    let wake: (() => void) | undefined;
    node.port.onmessage = ({ data }: MessageEvent<Piece>) => {
      for (let i = 0; i < data.length; i++) data[i] *= FULL_SCALE;
      waiting = joined(waiting, data).subarray(-MOST_WAITING_SECONDS * audio.sampleRate);
      wake?.();
    };
    signal.addEventListener('abort', () => (track.stop(), wake?.()));
    track.addEventListener('ended', () => wake?.());
    audio.createMediaStreamSource(stream).connect(node);
    while (!signal.aborted && track.readyState === 'live') {
      const piece = waiting;
      waiting = new Float32Array(0);
      if (piece.length > 0) yield [piece, audio.sampleRate];
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    track.stop();
    await audio.close();
  }
}

async function openMicrophone(): Promise<MediaStream> {
  try {
    // The browser's filters for calls change speech in ways that no model here was trained on.
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    return await navigator.mediaDevices.getUserMedia({ audio });
  } catch (error) {
    throw new UserError(
      `The microphone cannot be used (${messageOf(error)}). Plug one in and allow it in the address bar, or choose a recording.`,
    );
  }
}
