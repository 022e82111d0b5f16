// A model applied to sound: a whole recording, or a microphone's as it comes.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { liveFeatures } from '../../data/audio/live.ts';
import type { Classes } from '../../data/types.ts';
import { LiveTracer } from '../../inference/live-tracer.ts';
import type { Model } from '../../inference/model.ts';
import type { TraceUpdate } from '../../inference/trace.ts';
import { sourceOf } from '../host/file-reads.ts';
import { type Example, loadTracer, type OwnTracer, readSound } from './example.ts';

export interface Listening {
  readonly classes: Classes;
  /** Seconds from one frame to the next. */
  readonly period: number;
}

type SoundFrontEnd = Parameters<typeof liveFeatures>[0];

export class Listener {
  readonly facts: Listening;
  readonly #frontEnd: SoundFrontEnd;
  readonly #stream: string;
  readonly #own: OwnTracer;
  readonly #liveTracer: LiveTracer;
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
    this.#liveTracer = new LiveTracer(own.tracer, this.#stream);
  }

  /** The caller waits for each piece before it gives the next. */
  async hear(samples: Float32Array, sampleRate: number): Promise<TraceUpdate> {
    this.#live ??= await liveFeatures(this.#frontEnd, sampleRate, this.#own.tracer.context);
    return this.#liveTracer.add(this.#live(samples, false));
  }

  async hearFile(file: File | ByteSource, onProgress: (share: number) => void): Promise<Example> {
    const { tracer } = this.#own;
    const sound = await readSound(
      file instanceof File ? await sourceOf(file) : file,
      this.#frontEnd.audio.channel,
    );
    const frames = (await liveFeatures(this.#frontEnd, sound.sampleRate, tracer.context))(
      sound.samples,
      true,
    );
    if (frames.rows === 0)
      throw new UserError(`${file.name} is shorter than one frame. Give a longer recording.`);
    const trace = await tracer.trace(new Map([[this.#stream, frames]]), onProgress);
    return { ...trace, period: this.facts.period, sound };
  }

  close(): void {
    this.#own.close();
  }
}
