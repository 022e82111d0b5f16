// A model applied to sound: a whole recording, or a microphone's as it comes.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { framePeriodOf, liveFeatures, type SoundFrontEnd } from '../../data/audio/live.ts';
import type { Classes } from '../../data/types.ts';
import { compileModel, soundFrontEndOf } from '../../inference/compile.ts';
import type { CompiledModel } from '../../inference/compiled.ts';
import { canDetect } from '../../inference/keywords.ts';
import { LiveTracer } from '../../inference/live-tracer.ts';
import type { Model } from '../../inference/model.ts';
import type { TraceUpdate } from '../../inference/trace.ts';
import { type Example, loadTracer, type OwnTracer, readShortSound } from './example.ts';
import { WordListener } from './word-listener.ts';

export interface Listening {
  readonly classes: Classes;
  /** Seconds from one frame to the next. */
  readonly period: number;
  /** Of a model that gives words. */
  readonly words?: Pick<CompiledModel, 'task' | 'threshold'>;
}

/** A keyword model and a recogniser give words. Any other gives the posteriors of its frames. */
export async function listenerFor(
  model: Model,
): Promise<{ listener: Listener | WordListener; facts: Listening }> {
  const frontEnd = soundFrontEndOf(model);
  const facts = { classes: model.classes, period: framePeriodOf(frontEnd.audio) };
  if (frontEnd.cmvn !== 'none' || !(model.vocabulary || canDetect(model)))
    return { listener: new Listener(model, frontEnd, await loadTracer(model)), facts };
  const compiled = compileModel(model);
  const { task, threshold } = compiled;
  return { listener: new WordListener(compiled), facts: { ...facts, words: { task, threshold } } };
}

export class Listener {
  readonly #frontEnd: SoundFrontEnd;
  readonly #stream: string;
  readonly #own: OwnTracer;
  readonly #liveTracer: LiveTracer;
  #live?: Awaited<ReturnType<typeof liveFeatures>>;

  constructor({ streams }: Model, frontEnd: SoundFrontEnd, own: OwnTracer) {
    [this.#frontEnd, this.#stream, this.#own] = [frontEnd, streams[0].name, own];
    this.#liveTracer = new LiveTracer(own.tracer, this.#stream);
  }

  /** The caller waits for each piece before it gives the next. */
  async hear(samples: Float32Array, sampleRate: number): Promise<TraceUpdate> {
    this.#live ??= await liveFeatures(this.#frontEnd, sampleRate, this.#own.tracer.context);
    return this.#liveTracer.add(this.#live(samples, false));
  }

  async hearFile(file: ByteSource, onProgress: (share: number) => void): Promise<Example> {
    const { tracer } = this.#own;
    const sound = await readShortSound(file, this.#frontEnd.audio.channel);
    const frames = (await liveFeatures(this.#frontEnd, sound.sampleRate, tracer.context))(
      sound.samples,
      true,
    );
    if (frames.rows === 0)
      throw new UserError(`${file.name} is shorter than one frame. Give a longer recording.`);
    const trace = await tracer.trace(new Map([[this.#stream, frames]]), onProgress);
    return { ...trace, period: framePeriodOf(this.#frontEnd.audio), sound };
  }

  close(): void {
    this.#own.close();
  }
}
