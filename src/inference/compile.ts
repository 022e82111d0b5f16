import { isIncremental, type StreamProgram } from '../backends/wasm/stream.ts';
import { UserError } from '../base/errors.ts';
import { range } from '../base/lists.ts';
import { roundUp } from '../base/units.ts';
import type { SoundFrontEnd } from '../data/audio/live.ts';
import { alignmentOf } from '../engine/reading.ts';
import { contextOf, reachOf, resolveNetwork } from '../network/analyse.ts';
import { lower } from '../network/lower.ts';
import { type CompiledModel, DEFAULT_THRESHOLD, type ModelTask } from './compiled.ts';
import { canDetect, detectingModel } from './keywords.ts';
import { type Model, shapeOf } from './model.ts';
import { modelFor } from './output.ts';
import { className } from './trace.ts';

/** The frames that a network is given at a time: beside those that it remembers, or in all if it takes segments whole. */
const [STEP_FRAMES, WINDOW_FRAMES] = [512, 4096];

/** Throws a `UserError` if the model cannot take sound alone. */
export function compileModel(model: Model): CompiledModel {
  const { classes, vocabulary, threshold = DEFAULT_THRESHOLD, parameters } = model;
  const frontEnd = selfContainedFrontEnd(model);
  const detects = canDetect(model);
  const program = programOf(
    detects ? detectingModel(model) : modelFor(model, vocabulary ? 'scores' : 'posterior'),
  );
  const pools = program.axes[program.output.axis ?? 0].stride === Infinity;
  const task: ModelTask = detects ? 'keywords' : vocabulary ? 'transcripts' : pools ? 'clips' : 'frames';
  const names = range(detects ? classes.count : program.output.cols).map((id) => className(classes, id));
  return { task, frontEnd, classes: names, threshold, vocabulary, program, parameters };
}

export function soundFrontEndOf({ frontEnd, streams }: Model): SoundFrontEnd {
  const { audio, cmvn, sliding, deltas } = frontEnd;
  if (audio?.sampleRate === undefined) {
    throw new UserError(
      'This model was trained on ready-made features, and does not know how to make them from sound. ' +
        'Train one on recordings, or on the demo.',
    );
  }
  if (streams.length > 1)
    throw new UserError('This model takes several streams of features, and sound gives only one.');
  return { audio: { ...audio, sampleRate: audio.sampleRate }, cmvn, sliding, deltas };
}

/** The same, if it needs nothing but the samples. */
export function selfContainedFrontEnd(model: Model): SoundFrontEnd {
  const frontEnd = soundFrontEndOf(model);
  if (frontEnd.cmvn === 'none') return frontEnd;
  throw new UserError(
    'This model needs CMVN statistics, which sound alone does not give. Train it with “Sliding normalisation” instead.',
  );
}

function programOf(model: Model): StreamProgram {
  const network = resolveNetwork(model.graph, shapeOf(model));
  const [context, alignment] = [contextOf(network), alignmentOf(network)];
  const reach = reachOf(network);
  const lowered = (frames: number): Omit<StreamProgram, 'incremental'> => {
    const examples = roundUp(frames, alignment) + 2 * alignment;
    const rows = examples + context.left + context.right;
    const {
      evaluation: ops,
      output,
      pool,
    } = lower(network, { batchSize: examples, examples, rows, targets: 1 });
    const [{ name, width }] = model.streams;
    const axes = pool.strides.map((stride, axis) => ({ stride, segments: pool.segments(axis) }));
    return {
      ops,
      output,
      frames: pool.frames(name, width),
      examples: pool.examples,
      axes,
      context,
      reach,
      alignment,
    };
  };
  const span = reach.left + reach.right;
  const short = span <= WINDOW_FRAMES ? lowered(span + STEP_FRAMES) : undefined;
  if (short?.ops.every(isIncremental)) return { ...short, incremental: true };
  return { ...lowered(WINDOW_FRAMES), incremental: false };
}
