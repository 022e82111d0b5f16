// One utterance as the page draws and plays it, and what it takes to make one.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { Sound } from '../../data/types.ts';
import { gathered, openSound } from '../../formats/audio/sound.ts';
import type { Model } from '../../inference/model.ts';
import type { Trace } from '../../inference/trace.ts';
import { Tracer } from '../../inference/tracer.ts';
import { oneThreadBackend } from '../host/compute.ts';

const MAX_SECONDS = 600;

export interface Example extends Trace {
  /** Seconds from one frame to the next. */
  readonly period: number;
  /** The reference class of each frame, or −1. */
  readonly labels?: Int32Array;
  readonly sound?: Sound;
}

export interface OwnTracer {
  readonly tracer: Tracer;
  close(): void;
}

export async function loadTracer(model: Model): Promise<OwnTracer> {
  const backend = await oneThreadBackend();
  return { tracer: new Tracer(model, backend), close: () => backend.dispose() };
}

export async function readShortSound(source: ByteSource, channel?: number | 'mean'): Promise<Sound> {
  const { sampleRate, blocks } = await openSound(source, channel);
  const samples = await gathered(blocks(), (length) => {
    if (length > MAX_SECONDS * sampleRate)
      throw new UserError(`${source.name} lasts over ${MAX_SECONDS / 60} minutes. Cut a part out of it.`);
  });
  return { samples, sampleRate };
}
