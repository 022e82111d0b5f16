// The project's transcripts, aligned. The data stays open, so that its utterances can be looked at and heard.
import type { Matrix } from '../../base/matrix.ts';
import { pathMaker } from '../../data/files/paths.ts';
import type { Vocabulary } from '../../data/text/vocabulary.ts';
import type { Sound } from '../../data/types.ts';
import {
  type AlignedRecording,
  type AlignedUtterance,
  ctmOf,
  type Fit,
  fitOf,
  textGridOf,
  type Unaligned,
} from '../../formats/alignments.ts';
import { writeZip } from '../../formats/bundles/zip-writer.ts';
import { align } from '../../inference/aligner.ts';
import { type Model, vocabularyOf } from '../../inference/model.ts';
import { openSpeech, type Speech } from '../../inference/speech.ts';
import { withBackend } from '../host/compute.ts';
import { fileToDownload } from '../host/scratch.ts';
import { yieldIfBusy } from '../host/turn.ts';
import { type JobInHand, settingFor } from './sets.ts';

export interface AlignmentSummary {
  readonly units: Vocabulary['units'];
  /** The worst first. */
  readonly fits: readonly (Fit & { readonly text: string })[];
  readonly unaligned: readonly Unaligned[];
  readonly unspelt: readonly string[];
}

export interface AlignedExample {
  readonly utterance: AlignedUtterance;
  readonly features: Matrix;
  /** Seconds from one frame to the next, and from the utterance's start to the middle of its first frame. */
  readonly period: number;
  readonly firstCentre: number;
  readonly sound?: Sound;
}

export type AlignmentFormat = 'textgrids' | 'ctm';

export class Alignment {
  readonly summary: AlignmentSummary;
  readonly #recordings: readonly AlignedRecording[];
  readonly #speech: Speech;

  static async of(model: Model, job: JobInHand): Promise<Alignment> {
    const { signal, onProgress } = job.watch;
    const speech = await openSpeech(model, settingFor(model, job), job.files);
    const recordings: AlignedRecording[] = [];
    try {
      const unaligned = await withBackend(job.backend, (backend) =>
        align(model, speech, backend, (recording) => void recordings.push(recording), {
          signal,
          onProgress: (progress) => (onProgress(progress), yieldIfBusy()),
        }),
      );
      const fits = recordings
        .flatMap(({ utterances }) => utterances)
        .map((own) => ({ ...fitOf(own), text: own.words.map(({ name }) => name).join(' ') }))
        .sort((a, b) => a.fit - b.fit);
      const summary = { units: vocabularyOf(model).units, fits, unaligned, unspelt: speech.unspelt };
      return new Alignment(summary, recordings, speech);
    } catch (error) {
      await speech.close();
      throw error;
    }
  }

  private constructor(summary: AlignmentSummary, recordings: readonly AlignedRecording[], speech: Speech) {
    [this.summary, this.#recordings, this.#speech] = [summary, recordings, speech];
  }

  async example(key: string): Promise<AlignedExample> {
    const find = <T extends { key: string }>(recordings: readonly { utterances: readonly T[] }[]): T =>
      recordings.flatMap(({ utterances }) => utterances).find((own) => own.key === key)!;
    const spoken = find(this.#speech.recordings);
    const { stored: features, period, firstCentre } = await spoken.frames({ left: 0, right: 0 });
    return { utterance: find(this.#recordings), features, period, firstCentre, sound: await spoken.sound() };
  }

  file(format: AlignmentFormat): Promise<Blob> {
    const encoder = new TextEncoder();
    return fileToDownload(async (sink) => {
      if (format === 'ctm') {
        for (const recording of this.#recordings) await sink.write(encoder.encode(ctmOf(recording, 'words')));
        return;
      }
      const pathOf = pathMaker('.TextGrid');
      await writeZip(sink, async (add) => {
        for (const recording of this.#recordings)
          await add(pathOf(recording.name), (file) =>
            file.write(encoder.encode(textGridOf(recording, this.summary.units))),
          );
      });
    });
  }

  close(): Promise<void> {
    return this.#speech.close();
  }
}
