// The front end for sound that arrives in pieces, as from a microphone.
import { joined, type Matrix, rowsOf, zeros } from '../../base/matrix.ts';
import type { FrontEnd } from '../config.ts';
import type { Context } from '../types.ts';
import { Deltas } from './deltas.ts';
import { FeatureExtractor } from './extractor.ts';
import { framingOf } from './filters.ts';
import type { ResolvedAudio } from './options.ts';
import { Resampler } from './resampler.ts';
import { RunningMean } from './running-mean.ts';
import { SlidingNorm } from './sliding.ts';

/** 50 dB under full scale. Pauses would drag the mean far from that of speech, so quieter pieces do not count. */
const QUIET_LEVEL = 100;

/** Takes the next piece, and gives what has become certain with it. The last piece brings out the rest. */
export type Stage<In> = (piece: In, last: boolean) => Matrix;

export type SoundFrontEnd = Pick<FrontEnd, 'cmvn' | 'sliding' | 'deltas'> & { readonly audio: ResolvedAudio };

/**
 * Gives each frame once, with `context` rows around each piece's frames. `from` is the sound's sample rate. If it
 * `adapts`, a running mean stands in for CMVN and corrects a fixed mean. Otherwise the frames are those of training.
 */
export async function liveFeatures(
  { audio, cmvn, sliding, deltas }: SoundFrontEnd,
  from: number,
  context: Context,
  { adapts = true } = {},
): Promise<Stage<Float32Array>> {
  const resample =
    from === audio.sampleRate ? undefined : (await Resampler.create(from, audio.sampleRate)).stream();
  const extractor = await FeatureExtractor.create(audio);
  const extract = inPieces(extractor, audio);
  const centred = adapts && (cmvn !== 'none' || audio.mean !== undefined);
  const mean = centred ? new RunningMean(extractor.width, cmvn) : undefined;
  const [addDeltas, addContext] = [withDeltas(await Deltas.create(deltas)), withContext(context)];
  const slide = withSliding(SlidingNorm.of({ sliding, audio }));
  return (samples, last) => {
    const frames = extract(resample?.(samples, last) ?? samples, last);
    if (mean && (last || levelOf(samples) > QUIET_LEVEL)) mean.add(frames);
    return addContext(addDeltas(slide(mean?.normalised(frames) ?? frames, last), last), last);
  };
}

/** In seconds. */
export function framePeriodOf(audio: ResolvedAudio): number {
  return framingOf(audio).shift / audio.sampleRate;
}

/** Joins two pieces that have context rows. The first `shared` rows of the second are the last of the first. */
export function followedBy(held: Matrix | undefined, piece: Matrix, shared: number): Matrix {
  if (!held?.rows) return piece;
  const data = joined(held.data, piece.data.subarray(shared * held.cols));
  return { rows: data.length / held.cols, cols: held.cols, data };
}

/** Gives just the frames that the extractor gives for the whole signal. */
export function inPieces(extractor: FeatureExtractor, audio: ResolvedAudio): Stage<Float32Array> {
  const { length, shift } = framingOf(audio);
  // A centred frame starts before its shift does, so a few old frames' samples are held for it.
  const [end, history] = audio.snipEdges
    ? [length, 0]
    : [length + (shift >> 1) - (length >> 1), Math.ceil(length / shift)];
  let held: Float32Array = new Float32Array(0);
  let given = 0;
  return (samples, last) => {
    held = joined(held, samples);
    const whole = last ? Infinity : Math.floor((held.length - end) / shift) + 1;
    if (whole <= given) return zeros(0, extractor.width);
    const all = extractor.compute(held);
    const frames = rowsOf(all, given, Math.max(0, Math.min(whole, all.rows) - given));
    const spent = Math.max(0, Math.min(given + frames.rows - history, Math.floor(held.length / shift)));
    [held, given] = [held.subarray(spent * shift), given + frames.rows - spent];
    return frames;
  };
}

function levelOf(samples: Float32Array): number {
  return Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length);
}

function withSliding(sliding?: SlidingNorm): Stage<Matrix> {
  if (!sliding) return (frames) => frames;
  let held: Float32Array = new Float32Array(0);
  /** Rows that have been given, and are held as the window of later ones. */
  let given = 0;
  return ({ cols, data }, last) => {
    held = joined(held, data);
    const out = zeros(Math.max(0, held.length / cols - given - (last ? 0 : sliding.right)), cols);
    sliding.apply(held, cols, given, out.data);
    const spent = Math.max(0, given + out.rows - sliding.left);
    [held, given] = [held.subarray(spent * cols), given + out.rows - spent];
    return out;
  };
}

function withDeltas(deltas?: Deltas): Stage<Matrix> {
  if (!deltas) return (frames) => frames;
  const { reach, widening } = deltas;
  const surround = withContext({ left: reach, right: reach });
  return (frames, last) => {
    const { rows, cols, data } = surround(frames, last);
    const out = zeros(Math.max(0, rows - 2 * reach), cols * widening);
    deltas.apply(data, cols, reach, out.data);
    return out;
  };
}

/** As in training, copies of the first and last frames stand for what lies beyond them. */
function withContext({ left, right }: Context): Stage<Matrix> {
  let held: Float32Array | undefined;
  return ({ rows, cols, data }, last) => {
    if (rows > 0) held = joined(held ?? repeated(data.subarray(0, cols), left), data);
    if (!held) return zeros(0, cols);
    const all = last ? joined(held, repeated(held.subarray(-cols), right)) : held;
    const ready = all.length / cols - left - right;
    if (ready <= 0) return zeros(0, cols);
    held = all.slice(ready * cols);
    return { rows: all.length / cols, cols, data: all };
  };
}

function repeated(frame: Float32Array, times: number): Float32Array {
  return Float32Array.from({ length: times * frame.length }, (_, i) => frame[i % frame.length]);
}
