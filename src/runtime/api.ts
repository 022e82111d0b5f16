// The types of `nerv-studio/runtime`. They are the same in a page, a worker and Node.

/** A file: its URL, its path in Node, or its contents. */
export type FileSource = string | URL | Blob | ArrayBuffer | Uint8Array;

/** One channel: floats from −1 to 1, or 16-bit integers. */
export type Samples = Float32Array | Int16Array;

export type Audio = FileSource | { readonly samples: Samples; readonly sampleRate: number };

export interface Classification {
  readonly label: string;
  /** From 0 to 1. */
  readonly score: number;
}

export interface Detection extends Classification {
  /** In seconds from the start of the sound. */
  readonly start: number;
  readonly duration: number;
}

export interface Transcript {
  readonly text: string;
  /** Times are in seconds, and lie within each word. They are not its edges. */
  readonly words: { readonly word: string; readonly start: number; readonly duration: number }[];
}

export interface DetectOptions {
  /** The least score of a detection, in place of the model's own. */
  readonly threshold?: number;
}

export interface TranscribeOptions {
  /** Whether it may spell words that it was not trained on. */
  readonly openVocabulary?: boolean;
}

export interface ListenOptions extends DetectOptions, TranscribeOptions {
  /** For a keyword model. */
  readonly onDetection?: (detection: Detection) => void;
  /** For a recogniser: all that was said so far, whenever that changes. */
  readonly onTranscript?: (transcript: Transcript) => void;
  /** Closes the microphone. */
  readonly signal?: AbortSignal;
}

/** Takes sound in pieces of any size. */
export interface SoundStream<Result> {
  push(samples: Samples): Result;
  /** Brings out what was waiting for more sound. */
  end(): Result;
}

export interface SpeechModel {
  /** It detects keywords, transcribes, or was trained on a class for each frame or for each clip. */
  readonly task: 'keywords' | 'transcripts' | 'frames' | 'clips';
  readonly classes: readonly string[];
  readonly threshold: number;
  /** The rate that it works at. Sound at any other is resampled. */
  readonly sampleRate: number;
  /** Every class of a clip, the likeliest first. */
  classify(audio: Audio): Promise<Classification[]>;
  detect(audio: Audio, options?: DetectOptions): Promise<Detection[]>;
  transcribe(audio: Audio, options?: TranscribeOptions): Promise<Transcript>;
  /** Each call gives the new detections. */
  detector(sampleRate: number, options?: DetectOptions): Promise<SoundStream<Detection[]>>;
  /** Each call gives the whole transcript so far, whose last words may still change. */
  transcriber(sampleRate: number, options?: TranscribeOptions): Promise<SoundStream<Transcript>>;
  /** Listens to the microphone, in a page. It settles when that is closed, and rejects if it cannot be opened. */
  listen(options: ListenOptions): Promise<void>;
}
