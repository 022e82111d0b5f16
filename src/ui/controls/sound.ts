import type { Sound } from '../../data/types.ts';

const FULL_SCALE = 32_768;

export interface Playback {
  /** How much has been played, from 0 to 1. */
  share(): number;
  /** It must be called, even once the sound has ended. */
  stop(): void;
}

export function playSound({ samples, sampleRate }: Sound, onEnd: () => void): Playback {
  const audio = new AudioContext();
  const buffer = new AudioBuffer({ length: samples.length, sampleRate });
  buffer.copyToChannel(
    samples.map((sample) => sample / FULL_SCALE),
    0,
  );
  const source = new AudioBufferSourceNode(audio, { buffer });
  source.connect(audio.destination);
  source.onended = onEnd;
  source.start();
  return {
    share: () => Math.min(1, audio.currentTime / buffer.duration),
    stop() {
      source.onended = null;
      void audio.close();
    },
  };
}
