// Seeded utterances for the benchmark of readers and writers, and the files that are written straight from them.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../../src/base/lists.ts';
import { type Matrix, zeros } from '../../src/base/matrix.ts';
import { Random } from '../../src/base/random.ts';
import { writeArchive } from '../../src/cli/feature-output.ts';
import type { ValueWriter } from '../../src/formats/kaldi/value-writer.ts';

export const WIDTH = 40;
const CLASSES = 300;
const FRAMES_PER_STATE = 3;
const UTTERANCES_PER_SPEAKER = 50;
const WAV_HEADER_BYTES = 44;
const SAMPLE_RATE = 16_000;

export interface Utterance {
  readonly key: string;
  readonly speaker: string;
  readonly frames: number;
  /** Of the whole corpus. */
  readonly firstFrame: number;
}

/** Their lengths run from a fifth of `meanFrames` to nine fifths. */
export function utterancesOf(count: number, meanFrames: number): Utterance[] {
  const random = new Random(1, 'lengths');
  let end = 0;
  return range(count).map((number) => {
    const frames = Math.ceil(meanFrames * (0.2 + 1.6 * random.uniform()));
    const speaker = `speaker${String(Math.floor(number / UTTERANCES_PER_SPEAKER)).padStart(5, '0')}`;
    const key = `${speaker}-${String(number).padStart(7, '0')}`;
    return { key, speaker, frames, firstFrame: (end += frames) - frames };
  });
}

export function featuresOf({ frames, firstFrame }: Utterance): Matrix {
  const matrix = zeros(frames, WIDTH);
  new Random(1, 'features', firstFrame).fillUniform(matrix.data, -3, 3);
  return matrix;
}

export function labelsOf({ frames, firstFrame }: Utterance): number[] {
  return range(frames, firstFrame).map((t) => (7 * Math.floor(t / FRAMES_PER_STATE)) % CLASSES);
}

/** Runs of one label, in frames. */
export function spansOf(utterance: Utterance): { start: number; end: number; name: string }[] {
  const labels = labelsOf(utterance);
  const starts = range(labels.length).filter((t) => labels[t] !== labels[t - 1]);
  return starts.map((start, i) => ({
    start,
    end: starts[i + 1] ?? labels.length,
    name: `s_${labels[start]}`,
  }));
}

export function writeTable(
  specifier: string,
  utterances: readonly Utterance[],
  writeValue: (out: ValueWriter, utterance: Utterance) => void,
): Promise<void> {
  return writeArchive(specifier, async (archive) => {
    for (const utterance of utterances)
      await archive.write(utterance.key, (out) => writeValue(out, utterance));
  });
}

export function writeLines(
  path: string,
  utterances: readonly Utterance[],
  linesOf: (utterance: Utterance) => string[],
  heading = '',
): void {
  writeFileSync(path, heading);
  for (let first = 0; first < utterances.length; first += 100)
    appendFileSync(
      path,
      `${utterances
        .slice(first, first + 100)
        .flatMap(linesOf)
        .join('\n')}\n`,
    );
}

const SPEECH = readFileSync(join(import.meta.dirname, '../../public/demo/recordings/conf-muted.wav'));

/** A demo recording's samples, repeated, under a header that gives them another rate. */
export function recordingOf(seconds: number, rate = SAMPLE_RATE): Buffer {
  const wav = Buffer.alloc(WAV_HEADER_BYTES + 2 * Math.round(rate * seconds));
  wav.fill(SPEECH.subarray(WAV_HEADER_BYTES), WAV_HEADER_BYTES);
  SPEECH.copy(wav, 0, 0, WAV_HEADER_BYTES);
  wav.writeUInt32LE(wav.length - 8, 4);
  wav.writeUInt32LE(rate, 24);
  wav.writeUInt32LE(2 * rate, 28);
  wav.writeUInt32LE(wav.length - WAV_HEADER_BYTES, 40);
  return wav;
}

export function writeRecordings(folder: string, utterances: readonly Utterance[]): void {
  for (const { key, speaker, frames } of utterances) {
    mkdirSync(join(folder, speaker), { recursive: true });
    writeFileSync(join(folder, speaker, `${key}.wav`), recordingOf(frames / 100 + 0.02));
  }
}
