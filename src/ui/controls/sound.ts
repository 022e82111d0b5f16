import type { Sound } from '../../data/types.ts';

/** A sample of 1, on the scale of 16-bit integers that sounds have here. */
export const FULL_SCALE = 32_768;
/** A level meter shows so many decibels under full scale. */
const METER_DB = 60;

export interface Playback {
  /** How much has been played, from 0 to 1. */
  share(): number;
  /** It must be called, even once the sound has ended. */
  stop(): void;
}

/** The peak, from 0 to 1, for a meter. */
export function levelOf(samples: Float32Array): number {
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
  return Math.max(0, 1 + (20 * Math.log10(peak / FULL_SCALE)) / METER_DB);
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
