// The runtime's interface, on a compiled model.
import { type ByteSource, memorySource } from '../base/bytes.ts';
import { messageOf, UserError } from '../base/errors.ts';
import type { Word } from '../decoding/decoder.ts';
import { FULL_SCALE, MAX_SAMPLE_RATE, MIN_SAMPLE_RATE } from '../formats/audio/recording.ts';
import { type CompiledModel, unable } from '../inference/compiled.ts';
import { type Hearer, openClassifier, openDetector, openTranscriber } from '../inference/hearing.ts';
import { SHORT_WINDOWS } from '../inference/row-stream.ts';
import type {
  Audio,
  DetectOptions,
  FileSource,
  Samples,
  SoundStream,
  SpeechModel,
  Transcript,
} from './api.ts';

const BLOCK_SAMPLES = 1 << 16;
/** Floats may overshoot full scale, but those beyond this are on another scale. */
const LOUDEST = 16;
const SILENCE = new Float32Array(0);

/** Its samples are on the scale of 16-bit integers. */
export interface Sound {
  readonly sampleRate: number;
  blocks(): AsyncIterable<Float32Array> | Iterable<Float32Array>;
}

/** What differs between a browser and Node. */
export interface Platform {
  withSound<T>(file: FileSource, work: (sound: Sound) => Promise<T>): Promise<T>;
  microphone(signal: AbortSignal): AsyncIterable<[samples: Float32Array, sampleRate: number]>;
}

export function speechModel(model: CompiledModel, platform: Platform): SpeechModel {
  const { task, classes, threshold } = model;
  /** What each piece of the audio gives, or if not `all` only the last. */
  const hear = <T>(audio: Audio, open: (rate: number) => Promise<Hearer<T[]>>, all = false): Promise<T[]> => {
    const work = async ({ sampleRate, blocks }: Sound): Promise<T[]> => {
      const hearer = await open(sampleRate);
      const results: T[] = [];
      for await (const block of blocks()) {
        const part = hearer(block, false);
        if (all) results.push(...part);
      }
      return results.concat(hearer(SILENCE, true));
    };
    return isFile(audio) ? platform.withSound(audio, work) : work(soundOf(audio));
  };
  const thresholdOf = ({ threshold: given = threshold }: DetectOptions = {}): number => {
    if (given >= 0 && given <= 1) return given;
    throw new UserError(`The threshold is ${given}. Give a number from 0 to 1.`);
  };
  return {
    task,
    classes,
    threshold,
    sampleRate: model.frontEnd.audio.sampleRate,
    classify: async (audio) =>
      (await hear(audio, (rate) => openClassifier(model, rate)))
        .map((score, k) => ({ label: classes[k], score }))
        .sort((a, b) => b.score - a.score),
    detect: async (audio, options) =>
      hear(audio, (rate) => openDetector(model, rate, thresholdOf(options)), true),
    transcribe: async (audio, options) =>
      transcriptOf(await hear(audio, (rate) => openTranscriber(model, rate, options?.openVocabulary))),
    detector: async (rate, options) =>
      streamOf(await openDetector(model, checkedRate(rate), thresholdOf(options), SHORT_WINDOWS)),
    async transcriber(rate, options) {
      const hearer = await openTranscriber(model, checkedRate(rate), options?.openVocabulary, SHORT_WINDOWS);
      return streamOf((samples, last) => transcriptOf(hearer(samples, last)));
    },
    async listen({
      onDetection,
      onTranscript,
      openVocabulary,
      signal = new AbortController().signal,
      ...options
    }) {
      const least = thresholdOf(options);
      if (task !== 'keywords' && task !== 'transcripts')
        throw unable(task, 'listen', 'keywords or recogniser');
      const [name, callback] =
        task === 'keywords' ? ['onDetection', onDetection] : ['onTranscript', onTranscript];
      if (!callback) throw new UserError(`This model gives its results to ${name}. Pass that to listen.`);
      const open = async (rate: number): Promise<Hearer<void>> => {
        if (task === 'keywords') {
          const detect = await openDetector(model, rate, least, SHORT_WINDOWS);
          return (samples, last) => detect(samples, last).forEach((detection) => onDetection!(detection));
        }
        const transcribe = await openTranscriber(model, rate, openVocabulary, SHORT_WINDOWS);
        let said = '';
        return (samples, last) => {
          const transcript = transcriptOf(transcribe(samples, last));
          if (transcript.text !== said) onTranscript!(transcript);
          said = transcript.text;
        };
      };
      let hearer: Hearer<void> | undefined;
      for await (const [samples, rate] of platform.microphone(signal))
        (hearer ??= await open(rate))(samples, false);
      hearer?.(SILENCE, true);
    },
  };
}

/** Anything but a path. `what` names it in messages, where it has no name of its own. */
export async function sourceOf(file: FileSource, what: string): Promise<ByteSource> {
  if (!isFile(file)) throw new UserError(`${what} must be given as a URL, a Blob or bytes.`);
  if (file instanceof Blob) {
    const read: ByteSource['read'] = async (at, length) =>
      new Uint8Array(await file.slice(at, at + length).arrayBuffer());
    return { name: (file as File).name ?? what, size: file.size, read };
  }
  if (typeof file !== 'string' && !(file instanceof URL))
    return memorySource(what, ArrayBuffer.isView(file) ? file : new Uint8Array(file));
  try {
    const response = await fetch(file);
    if (!response.ok) throw new Error(`the server answers ${response.status}`);
    return memorySource(String(file), new Uint8Array(await response.arrayBuffer()));
  } catch (error) {
    throw new UserError(`${file} cannot be fetched (${messageOf(error)}). Check its address.`);
  }
}

function isFile(given: unknown): given is FileSource {
  return (
    typeof given === 'string' || [URL, Blob, ArrayBuffer, Uint8Array].some((type) => given instanceof type)
  );
}

function soundOf(audio: Exclude<Audio, FileSource>): Sound {
  if (!audio?.samples) throw new UserError('Give the sound as { samples, sampleRate }, or as a file.');
  const samples = checkedType(audio.samples);
  return {
    sampleRate: checkedRate(audio.sampleRate),
    *blocks() {
      for (let at = 0; at < samples.length; at += BLOCK_SAMPLES)
        yield scaled(samples.subarray(at, at + BLOCK_SAMPLES));
    },
  };
}

function streamOf<Result>(hearer: Hearer<Result>): SoundStream<Result> {
  let ended = false;
  const take = (samples: Samples, last: boolean): Result => {
    if (ended) throw new UserError('This stream has ended. Open another.');
    ended = last;
    return hearer(scaled(checkedType(samples)), last);
  };
  return { push: (samples) => take(samples, false), end: () => take(SILENCE, true) };
}

function transcriptOf(words: readonly Word[]): Transcript {
  return {
    text: words.map(({ name }) => name).join(' '),
    words: words.map(({ name, start, end }) => ({ word: name, start, duration: end - start })),
  };
}

function checkedRate(rate: number): number {
  if (Number.isInteger(rate) && rate >= MIN_SAMPLE_RATE && rate <= MAX_SAMPLE_RATE) return rate;
  throw new UserError(
    `The sample rate is ${rate}. Give whole hertz, from ${MIN_SAMPLE_RATE} to ${MAX_SAMPLE_RATE}.`,
  );
}

function checkedType(samples: Samples): Samples {
  if (samples instanceof Float32Array || samples instanceof Int16Array) return samples;
  throw new UserError('Give the samples of one channel as a Float32Array or an Int16Array.');
}

function scaled(samples: Samples): Float32Array {
  const result = new Float32Array(samples);
  if (samples instanceof Int16Array) return result;
  for (let i = 0; i < result.length; i++) {
    if (!(Math.abs(result[i]) <= LOUDEST))
      throw new UserError(
        `A sample is ${result[i]}. Give floats from −1 to 1, or 16-bit values as an Int16Array.`,
      );
    result[i] *= FULL_SCALE;
  }
  return result;
}
