// The front end for sound that arrives in pieces, as from a microphone.
import { joined, type Matrix, zeros } from '../../base/matrix.ts';
import type { FrontEnd } from '../config.ts';
import type { Context } from '../types.ts';
import { Deltas } from './deltas.ts';
import { FeatureExtractor } from './extractor.ts';
import type { ResolvedAudio } from './options.ts';
import { Resampler } from './resampler.ts';
import { RunningMean } from './running-mean.ts';
import { SlidingNorm } from './sliding.ts';

/** 50 dB under full scale. Pauses would drag the mean far from that of speech, so quieter pieces do not count. */
const QUIET_LEVEL = 100;

/** Takes the next piece, and gives what has become certain with it. The last piece brings out the rest. */
type Stage<In> = (piece: In, last: boolean) => Matrix;

/** Gives each frame once, with `context` rows around each piece's frames. `from` is the sound's sample rate. */
export async function liveFeatures(
  { audio, cmvn, sliding, deltas }: FrontEnd & { readonly audio: ResolvedAudio },
  from: number,
  context: Context,
): Promise<Stage<Float32Array>> {
  const resample =
    from === audio.sampleRate ? undefined : (await Resampler.create(from, audio.sampleRate)).stream();
  // Mirroring needs the signal's ends, and without it frames only lie some milliseconds later.
  const extractor = await FeatureExtractor.create({ ...audio, snipEdges: true });
  const shift = Math.round(extractor.period * audio.sampleRate);
  const centred = cmvn !== 'none' || audio.mean !== undefined;
  const mean = centred ? new RunningMean(extractor.width, cmvn) : undefined;
  const [addDeltas, addContext] = [withDeltas(await Deltas.create(deltas)), withContext(context)];
  const slide = withSliding(SlidingNorm.of({ sliding, audio }));
  let held: Float32Array = new Float32Array(0);
  return (samples, last) => {
    held = joined(held, resample?.(samples, last) ?? samples);
    const frames = extractor.compute(held);
    held = held.subarray(frames.rows * shift);
    if (last || levelOf(samples) > QUIET_LEVEL) mean?.add(frames);
    return addContext(addDeltas(slide(mean?.normalised(frames) ?? frames, last), last), last);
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
