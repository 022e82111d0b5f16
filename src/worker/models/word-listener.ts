// A keyword model or a recogniser applied to sound: a recording of any length, or a microphone's as it comes.
import type { ByteSource } from '../../base/bytes.ts';
import { joined } from '../../base/matrix.ts';
import type { Sound } from '../../data/types.ts';
import type { Detection } from '../../decoding/detector.ts';
import { openSound } from '../../formats/audio/sound.ts';
import type { CompiledModel } from '../../inference/compiled.ts';
import { type Hearer, openDetector, openTranscriber } from '../../inference/hearing.ts';
import { LONG_WINDOWS, SHORT_WINDOWS, type Windows } from '../../inference/row-stream.ts';
import { yieldTurn } from '../host/turn.ts';

/** In seconds: the sound that is kept, which is more than a detection lags by, and what it gets on either side. */
const [KEPT, AROUND] = [8, 0.25];
/** Of one recording, only so many detections keep their sound: those with the highest scores. */
const MOST_SOUNDS = 500;

export interface HeardWord extends Detection {
  readonly sound?: Sound;
}

/** A keyword model gives its new detections, and a recogniser all its text so far. */
export interface Words {
  readonly detections: HeardWord[];
  readonly text: string;
}

export interface Heard extends Words {
  /** The recording's length. */
  readonly seconds: number;
}

export class WordListener {
  readonly #model: CompiledModel;
  #live?: Hearer<Words>;

  constructor(model: CompiledModel) {
    this.#model = model;
  }

  /** The caller waits for each piece before it gives the next. */
  async hear(samples: Float32Array, sampleRate: number, last: boolean): Promise<Words> {
    this.#live ??= await this.#open(sampleRate, SHORT_WINDOWS);
    return this.#live(samples, last);
  }

  /** The share that is heard stays 0 where a file does not state its length. */
  async hearFile(
    source: ByteSource,
    signal: AbortSignal,
    onProgress: (share: number) => void,
  ): Promise<Heard> {
    const {
      sampleRate,
      samples = Infinity,
      blocks,
    } = await openSound(source, this.#model.frontEnd.audio.channel);
    const hear = await this.#open(sampleRate, LONG_WINDOWS);
    let detections: HeardWord[] = [];
    let [done, thinnedAt] = [0, 0];
    for await (const block of blocks()) {
      detections.push(...hear(block, false).detections);
      if (detections.length > thinnedAt + MOST_SOUNDS) {
        detections = withFewerSounds(detections);
        thinnedAt = detections.length;
      }
      onProgress((done += block.length) / samples);
      await yieldTurn();
      signal.throwIfAborted();
    }
    const rest = hear(new Float32Array(0), true);
    return {
      detections: withFewerSounds([...detections, ...rest.detections]),
      text: rest.text,
      seconds: done / sampleRate,
    };
  }

  async #open(sampleRate: number, windows: Windows): Promise<Hearer<Words>> {
    const model = this.#model;
    if (model.task === 'transcripts') {
      const transcribe = await openTranscriber(model, sampleRate, false, windows);
      return (samples, last) => ({
        detections: [],
        text: transcribe(samples, last)
          .map(({ name }) => name)
          .join(' '),
      });
    }
    const detect = await openDetector(model, sampleRate, model.threshold, windows);
    let kept: Float32Array = new Float32Array(0);
    let heard = 0;
    const soundOf = ({ start, duration }: Detection): Sound | undefined => {
      const [first, end] = [start - AROUND, start + duration + AROUND].map((time) =>
        Math.max(0, Math.round(time * sampleRate) - (heard - kept.length)),
      );
      return end > 0 ? { samples: kept.slice(first, end), sampleRate } : undefined;
    };
    return (samples, last) => {
      kept = joined(kept.subarray(-KEPT * sampleRate), samples);
      heard += samples.length;
      return {
        detections: detect(samples, last).map((found) => ({ ...found, sound: soundOf(found) })),
        text: '',
      };
    };
  }
}

function withFewerSounds(detections: readonly HeardWord[]): HeardWord[] {
  const highest = new Set(detections.toSorted((a, b) => b.score - a.score).slice(0, MOST_SOUNDS));
  return detections.map((found) => (highest.has(found) ? found : { ...found, sound: undefined }));
}
