import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { groupBy } from '../../base/lists.ts';
import { readAudioHeader } from '../../formats/audio/header.ts';
import { readSamples, type Recording } from '../../formats/audio/recording.ts';
import { readSegments, type Segment } from '../../formats/audio/segments.ts';
import { FeatureExtractor } from '../audio/extractor.ts';
import type { ResolvedAudio } from '../audio/options.ts';
import { Resampler } from '../audio/resampler.ts';
import { formatOf } from '../files/format.ts';
import { type InputFile, type Intake } from '../importer.ts';
import type { Sound } from '../types.ts';
import type { Origin, Part } from './origins.ts';

/** An utterance is held whole: this is 1 GB, or four and a half hours at 16 kHz. */
const MAX_SAMPLES = 2 ** 28;
/** Kaldi cuts a segment back if it ends no more than this many seconds after its recording. */
const MAX_OVERSHOOT = 0.5;
const KEPT_RESAMPLERS = 8;

/** Turns the recordings of one list or folder into features. */
export class Recordings {
  readonly #intake: Intake;
  readonly #options: ResolvedAudio;
  readonly #extractor: FeatureExtractor;
  readonly #segments?: Map<string, Segment[]>;
  /** By the rate that they come from. */
  readonly #resamplers = new Map<number, Resampler>();

  static async open(intake: Intake): Promise<Recordings> {
    const { audio } = intake.frontEnd;
    if (audio?.sampleRate === undefined) {
      throw new UserError(
        'These are recordings, but the model was trained on ready-made features and does not know how they ' +
          'were made. Give it features of the same kind.',
      );
    }
    const segments: Segment[] = [];
    for await (const file of intake.sideFiles('segments')) {
      if (formatOf(file) === 'empty')
        throw new UserError(`${file.name} has no segments. Make it again, or remove it.`);
      for await (const segment of readSegments(file)) segments.push(segment);
    }
    const options = { ...audio, sampleRate: audio.sampleRate };
    return new Recordings(intake, options, await FeatureExtractor.create(options), segments);
  }

  private constructor(
    intake: Intake,
    options: ResolvedAudio,
    extractor: FeatureExtractor,
    segments: Segment[],
  ) {
    this.#intake = intake;
    this.#options = options;
    this.#extractor = extractor;
    this.#segments = segments.length > 0 ? groupBy(segments, ({ recording }) => recording) : undefined;
  }

  /** Where the set has a `segments` file, only what it lists is used. */
  async add(key: string, opened: InputFile): Promise<Omit<Origin, 'name'>> {
    const recording = await readAudioHeader(opened);
    const file = opened.source;
    const { sampleRate, samples } = recording;
    if (!this.#segments)
      return { sampleRate, parts: [await this.#addPart(key, file, recording, 0, samples)] };
    const parts: Part[] = [];
    for (const { key: own, start, end } of this.#segments.get(key) ?? []) {
      const seconds = samples / sampleRate;
      if (start >= seconds || (end > seconds + MAX_OVERSHOOT && end < Infinity)) {
        this.#intake.skip(
          own,
          `it runs from ${start} to ${end} s, but ${file.name} lasts ${seconds} s. Mend the segments`,
        );
        continue;
      }
      const [first, last] = [start, end].map((time) => Math.min(samples, Math.round(time * sampleRate)));
      parts.push({
        ...(await this.#addPart(own, file, recording, first, last)),
        start,
        end: last / sampleRate,
      });
    }
    return { sampleRate, parts };
  }

  async #addPart(
    key: string,
    file: ByteSource,
    recording: Recording,
    first: number,
    end: number,
  ): Promise<Part> {
    const { sampleRate, frameLength, snipEdges } = this.#options;
    if ((end - first) * Math.max(1, sampleRate / recording.sampleRate) > MAX_SAMPLES) {
      throw new UserError(
        `${file.name} has more than ${MAX_SAMPLES} samples. Cut it, or add a segments file.`,
      );
    }
    const sound = soundOf(file, recording, first, end);
    const { samples } = await sound();
    const frames = this.#extractor.compute(await this.#resampled(samples, recording.sampleRate));
    const firstCentre = snipEdges ? frameLength / 2000 : undefined;
    await this.#intake.addFeatures(key, frames, { period: this.#extractor.period, firstCentre, sound });
    return { key, frames: frames.rows };
  }

  async #resampled(samples: Float32Array, from: number): Promise<Float32Array> {
    const to = this.#options.sampleRate;
    if (from === to) return samples;
    if (this.#resamplers.size > KEPT_RESAMPLERS) this.#resamplers.clear();
    if (!this.#resamplers.has(from)) this.#resamplers.set(from, await Resampler.create(from, to));
    return this.#resamplers.get(from)!.apply(samples);
  }
}

/** Made apart from `#addPart`, for the index keeps it, and a closure there could keep the samples too. */
function soundOf(file: ByteSource, recording: Recording, first: number, end: number): () => Promise<Sound> {
  return async () => ({
    samples: await readSamples(file, recording, first, end),
    sampleRate: recording.sampleRate,
  });
}
