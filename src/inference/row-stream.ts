// From sound in pieces, at any rate, to the rows of a model's output. How the sound is cut changes nothing.
import { StreamExecutor, type StreamProgram } from '../backends/wasm/stream.ts';
import { joinedAll, type Matrix, rowsOf } from '../base/matrix.ts';
import { roundUp } from '../base/units.ts';
import { followedBy, framePeriodOf, liveFeatures, type Stage } from '../data/audio/live.ts';
import type { CompiledModel } from './compiled.ts';

/** For a network that takes a segment whole: the frames from one window to the next, and the most on either side. */
export interface Windows {
  readonly length: number;
  readonly left: number;
  readonly right: number;
}

/** For a recording, and for sound that someone waits for. */
export const LONG_WINDOWS: Windows = { length: 3072, left: 512, right: 512 };
export const SHORT_WINDOWS: Windows = { length: 100, left: 200, right: 100 };

/** The samples are on the scale of 16-bit integers. */
export async function openRows(
  { frontEnd, program, parameters }: CompiledModel,
  sampleRate: number,
  windows: Windows,
): Promise<Stage<Float32Array>> {
  const framesOf = await liveFeatures(frontEnd, sampleRate, program.context, { adapts: false });
  const executor = await StreamExecutor.start(program, parameters);
  const rowsFor = program.incremental ? executor.push.bind(executor) : inWindows(executor, program, windows);
  return (samples, last) => rowsFor(framesOf(samples, last), last);
}

/** Seconds from one row to the next. */
export function rowPeriodOf({ frontEnd, program }: CompiledModel): number {
  return framePeriodOf(frontEnd.audio) * outputStride(program);
}

function outputStride({ axes, output }: StreamProgram): number {
  return axes[output.axis ?? 0].stride;
}

/** A network that pools over the utterance gives a row for each window. */
function inWindows(executor: StreamExecutor, program: StreamProgram, windows: Windows): Stage<Matrix> {
  const { context, reach, alignment, output, examples } = program;
  const [stride, extra] = [outputStride(program), context.left + context.right];
  const pools = stride === Infinity;
  const left = pools ? 0 : roundUp(Math.min(reach.left, windows.left), alignment);
  const right = pools ? 0 : Math.min(reach.right, windows.right);
  const length = pools ? examples.rows : roundUp(windows.length, alignment);
  let held: Matrix | undefined;
  /** The frames that are held only as the next window's margin. */
  let given = 0;
  return (piece, last) => {
    held = followedBy(held, piece, extra);
    const parts: Float32Array[] = [];
    for (
      let frames = held.rows - extra;
      frames - given >= (last ? 1 : length + right);
      frames = held.rows - extra
    ) {
      const rows = executor.push(rowsOf(held, 0, Math.min(frames, given + length + right) + extra), true);
      const count = Math.min(length, frames - given);
      parts.push(rowsOf(rows, given / stride, Math.ceil(count / stride) || 1).data);
      const spent = Math.max(0, given + count - left);
      [held, given] = [rowsOf(held, spent, held.rows - spent), given + count - spent];
    }
    const data = joinedAll(parts);
    return { rows: data.length / output.cols, cols: output.cols, data };
  };
}
