// A model applied to sound: a whole recording, or a microphone's as it comes.
import { createWasmBackend } from '../../backends/wasm/backend.ts';
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { liveFeatures } from '../../data/audio/live.ts';
import type { Classes, Sound } from '../../data/types.ts';
import { readAudioHeader } from '../../formats/audio/header.ts';
import { readSamples } from '../../formats/audio/recording.ts';
import type { Model } from '../../train/model.ts';
import type { Trace } from '../../train/trace.ts';
import { Tracer } from '../../train/tracer.ts';
import { browserCompute } from '../compute.ts';
import { FileReads } from '../file-reads.ts';
import type { Example } from './review.ts';

const MAX_SECONDS = 600;

export interface Listening {
  readonly classes: Classes;
  /** Seconds from one frame to the next. */
  readonly period: number;
}

export interface OwnTracer {
  readonly tracer: Tracer;
  close(): void;
}

type SoundFrontEnd = Parameters<typeof liveFeatures>[0];

/** On one thread of wasm, which is plenty for a hundred frames a second, and leaves the rest to a run. */
export async function loadTracer(model: Model): Promise<OwnTracer> {
  const backend = await createWasmBackend({ ...browserCompute, threads: 1 }, '');
  return { tracer: await Tracer.load(model, backend), close: () => backend.dispose() };
}

export async function readSound(source: ByteSource): Promise<Sound> {
  const recording = await readAudioHeader(source);
  const { samples, sampleRate } = recording;
  if (samples > MAX_SECONDS * sampleRate)
    throw new UserError(`${source.name} lasts over ${MAX_SECONDS / 60} minutes. Cut a part out of it.`);
  return { samples: await readSamples(source, recording), sampleRate };
}

export class Listener {
  readonly facts: Listening;
  readonly #frontEnd: SoundFrontEnd;
  readonly #stream: string;
  readonly #own: OwnTracer;
  #live?: Awaited<ReturnType<typeof liveFeatures>>;

  static async of(model: Model): Promise<Listener> {
    const { audio } = model.frontEnd;
    if (audio?.sampleRate === undefined) {
      throw new UserError(
        'This model was trained on ready-made features, and does not know how to make them from sound. ' +
          'Train one on recordings, or on the demo.',
      );
    }
    if (model.streams.length > 1)
      throw new UserError('This model takes several streams of features, and sound gives only one.');
    const frontEnd = { ...model.frontEnd, audio: { ...audio, sampleRate: audio.sampleRate } };
    return new Listener(model, frontEnd, await loadTracer(model));
  }

  private constructor({ classes, streams }: Model, frontEnd: SoundFrontEnd, own: OwnTracer) {
    const { sampleRate, frameShift } = frontEnd.audio;
    this.facts = { classes, period: Math.floor((sampleRate * frameShift) / 1000) / sampleRate };
    [this.#frontEnd, this.#stream, this.#own] = [frontEnd, streams[0].name, own];
  }

  /** The caller waits for each piece before it gives the next. */
  async hear(samples: Float32Array, sampleRate: number): Promise<Trace> {
    const { tracer } = this.#own;
    this.#live ??= await liveFeatures(this.#frontEnd, sampleRate, tracer.context);
    return tracer.trace(new Map([[this.#stream, this.#live(samples, false)]]));
  }

  async hearFile(file: File | ByteSource): Promise<Example> {
    const { tracer } = this.#own;
    const sound = await readSound(file instanceof File ? await new FileReads().open(file.name, file) : file);
    const frames = (await liveFeatures(this.#frontEnd, sound.sampleRate, tracer.context))(
      sound.samples,
      true,
    );
    if (frames.rows === 0)
      throw new UserError(`${file.name} is shorter than one frame. Give a longer recording.`);
    return { ...(await tracer.trace(new Map([[this.#stream, frames]]))), period: this.facts.period, sound };
  }

  close(): void {
    this.#own.close();
  }
}
