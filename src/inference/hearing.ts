// Detection, transcription and classification of sound that comes in pieces. Listen and the runtime both go through here.
import { UserError } from '../base/errors.ts';
import { BeamSearch } from '../decoding/beam-search.ts';
import type { Word } from '../decoding/decoder.ts';
import { type Detection, Detector } from '../decoding/detector.ts';
import { Lexicon, requireLetters } from '../decoding/lexicon.ts';
import { type CompiledModel, unable } from './compiled.ts';
import { LONG_WINDOWS, openRows, rowPeriodOf } from './row-stream.ts';

/** Takes the next samples, on the scale of 16-bit integers. The last piece brings out the rest. */
export type Hearer<Result> = (samples: Float32Array, last: boolean) => Result;

/** Each piece gives the detections that have become certain with it. */
export async function openDetector(
  model: CompiledModel,
  sampleRate: number,
  threshold = model.threshold,
  windows = LONG_WINDOWS,
): Promise<Hearer<Detection[]>> {
  if (model.task !== 'keywords') throw unable(model.task, 'detect words', 'keywords');
  const rowsOf = await openRows(model, sampleRate, windows);
  const detector = new Detector(model.classes, rowPeriodOf(model), threshold);
  return (samples, last) => detector.push(rowsOf(samples, last), last);
}

const lexicons = new WeakMap<CompiledModel, Lexicon>();

/** Each piece gives all the words so far. Until the last, the latest of them may still change. */
export async function openTranscriber(
  model: CompiledModel,
  sampleRate: number,
  openVocabulary = false,
  windows = LONG_WINDOWS,
): Promise<Hearer<Word[]>> {
  const { vocabulary, classes: names } = model;
  if (!vocabulary) throw unable(model.task, 'transcribe', 'recogniser');
  if (openVocabulary) requireLetters(vocabulary);
  if (!lexicons.has(model))
    lexicons.set(model, new Lexicon({ vocabulary, classes: { count: names.length, names: [...names] } }));
  const rowsOf = await openRows(model, sampleRate, windows);
  const search = new BeamSearch(lexicons.get(model)!, rowPeriodOf(model), { openVocabulary });
  return (samples, last) => {
    search.push(rowsOf(samples, last));
    return last ? search.finish() : search.words();
  };
}

/** The last piece gives the posterior of each class for the whole clip: of a model of frames, their mean. */
export async function openClassifier(model: CompiledModel, sampleRate: number): Promise<Hearer<number[]>> {
  const { task, classes } = model;
  if (task === 'transcripts') throw unable(task, 'classify', 'keywords');
  const rowsOf = await openRows(model, sampleRate, LONG_WINDOWS);
  const pooled = classes.map((): number => (task === 'keywords' ? -Infinity : 0));
  let count = 0;
  return (samples, last) => {
    const { rows, cols, data } = rowsOf(samples, last);
    count += rows;
    for (let at = 0; at < data.length; at += cols) {
      for (let k = 0; k < pooled.length; k++)
        pooled[k] = task === 'keywords' ? Math.max(pooled[k], data[at + k]) : pooled[k] + data[at + k];
    }
    if (task === 'clips' && count > 1)
      throw new UserError(
        `This model takes clips of at most ${model.program.examples.rows} frames. Cut the sound.`,
      );
    if (!last) return [];
    if (count === 0) throw new UserError('The sound is shorter than one frame. Give a longer one.');
    return pooled.map((value) =>
      task === 'keywords'
        ? 1 / pooled.reduce((sum, other) => sum + Math.exp(other - value), 0)
        : value / count,
    );
  };
}
