// What the page shows of a recogniser: its errors on a set, its progress in a run, and the words of any recording.
import type { FileHost } from '../../base/host.ts';
import { range } from '../../base/lists.ts';
import { dataSchema, type SetName } from '../../data/config.ts';
import { fileNameOf } from '../../data/files/paths.ts';
import type { Vocabulary } from '../../data/text/vocabulary.ts';
import type { Corpus, Sound } from '../../data/types.ts';
import {
  formatTranscript,
  TRANSCRIPT_FORMATS,
  type TranscriptFormat,
} from '../../formats/transcripts/write.ts';
import {
  comparerOf,
  evaluationOf,
  type RecogniserEvaluation,
  type ScoredUtterance,
  scoreTranscripts,
} from '../../inference/error-rates.ts';
import type { Model } from '../../inference/model.ts';
import { modelFor } from '../../inference/output.ts';
import { Session } from '../../inference/session.ts';
import { type Decoding, decodingFor, transcribe } from '../../inference/transcribe.ts';
import { oneThreadBackend, withBackend } from '../host/compute.ts';
import { BrowserFiles } from '../host/files.ts';
import { openSet } from './review.ts';
import type { JobInHand } from './sets.ts';

const SAMPLES = 7;
/** Each is the one among a few neighbours whose letters come nearest to filling a line. */
const [NEIGHBOURS, LINE_LETTERS] = [20, 26];

export interface DecodingChoice {
  readonly greedy?: boolean;
  readonly openVocabulary?: boolean;
  /** An ARPA model: one of the project's by its path, or any file. */
  readonly lm?: string | File;
}

export interface TranscriptResults extends Pick<Decoding, 'notes'>, Pick<Vocabulary, 'units'> {
  readonly evaluation: RecogniserEvaluation;
  readonly utterances: readonly ScoredUtterance[];
}

/** The set stays open, so that its utterances can be played. */
export interface TranscriptReview {
  readonly transcripts: TranscriptResults;
  sound(utterance: number): Promise<Sound | undefined>;
  close(): Promise<void>;
}

export interface Transcribed {
  readonly key: string;
  readonly words: string;
  readonly files: readonly { readonly format: string; readonly name: string; readonly text: string }[];
}

export async function reviewTranscripts(
  model: Model,
  name: SetName,
  choice: DecodingChoice,
  job: JobInHand,
): Promise<TranscriptReview> {
  const decoding = await decodingOf(model, choice, job);
  const { corpus, close } = await openSet(model, name, job);
  try {
    const utterances = await withBackend(job.backend, (backend) =>
      scoreTranscripts(model, decoding, corpus, backend, job.watch),
    );
    const evaluation = evaluationOf(utterances, corpus);
    return {
      transcripts: { evaluation, utterances, notes: decoding.notes, units: model.vocabulary!.units },
      sound: corpus.soundOf,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A few utterances, always the same, as the network alone spells them. */
export async function samplesOf(model: Model, corpus: Corpus, host: FileHost): Promise<ScoredUtterance[]> {
  const decoding = await decodingFor(model, { greedy: true }, host);
  const compare = comparerOf(model.vocabulary!);
  const backend = await oneThreadBackend();
  try {
    const session = new Session(modelFor(model, 'scores'), backend);
    const samples: ScoredUtterance[] = [];
    for (const id of sampled(corpus)) {
      const { frames, period } = await corpus.framesOf(id, session.reading.context);
      const decoder = decoding.decoder(period * session.stride);
      for await (const scores of session.apply(frames)) decoder.push(scores);
      const hypothesis = decoder.finish().map(({ name }) => name);
      samples.push({ id, key: corpus.keyOf(id), ...compare(corpus.wordsOf(id), hypothesis) });
    }
    return samples;
  } finally {
    backend.dispose();
  }
}

function sampled({ utterances, wordsOf }: Corpus): number[] {
  const count = Math.min(SAMPLES, utterances);
  const share = Math.floor(utterances / count);
  const misfit = (id: number): number => Math.abs(wordsOf(id).join('').length - LINE_LETTERS);
  return range(count).map(
    (i) => range(Math.min(share, NEIGHBOURS), i * share).sort((a, b) => misfit(a) - misfit(b))[0],
  );
}

export async function transcribeFiles(
  model: Model,
  recordings: readonly File[],
  choice: DecodingChoice,
  job: JobInHand,
): Promise<Transcribed[]> {
  const decoding = await decodingOf(model, choice, job);
  const data = dataSchema.parse({
    files: recordings.map(({ name }) => ({ path: name, role: 'features', set: 'test' })),
  });
  const setting = { ...job.watch, data, frontEnd: model.frontEnd };
  const results: Transcribed[] = [];
  await withBackend(job.backend, (backend) =>
    transcribe(model, decoding, setting, BrowserFiles.of(recordings), backend, (transcript) => {
      const { key, words } = transcript;
      const files = Object.entries(TRANSCRIPT_FORMATS).map(([format, { name, ending }]) => ({
        format: name,
        name: fileNameOf(key) + ending,
        text: formatTranscript(transcript, format as TranscriptFormat),
      }));
      results.push({ key, words: words.map(({ name }) => name).join(' '), files });
    }),
  );
  return results;
}

function decodingOf(model: Model, { lm, ...rest }: DecodingChoice, { files }: JobInHand): Promise<Decoding> {
  if (lm instanceof File) return decodingFor(model, { ...rest, lm: lm.name }, BrowserFiles.of([lm]));
  return decodingFor(model, { ...rest, lm }, files);
}
