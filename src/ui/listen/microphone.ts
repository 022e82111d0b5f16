// oxlint-disable-next-line import/default -- Vite gives the built file's address
import captureUrl from '../../runtime/capture.ts?worker&url';
import { microphonePieces } from '../../runtime/microphone.ts';

/** Gives the microphone's samples and their rate, in pieces, until `signal` aborts or the device goes. */
export function microphone(signal: AbortSignal): AsyncGenerator<[Float32Array, number], void> {
  return microphonePieces(signal, captureUrl);
}
