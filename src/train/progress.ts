import { type Results, Totals } from '../engine/totals.ts';
import type { Progress } from './events.ts';

const REPORT_SECONDS = 0.2;
/** Speed is averaged over about this long, so that the figure stands still enough to read. */
const SPEED_SECONDS = 3;
/** A validation frame takes about this share of a training frame's time. */
const VALIDATION_COST = 0.4;

export interface Workload {
  readonly epochs: number;
  readonly trainFrames: number;
  readonly cvFrames: number;
}

/** Turns one training pass's results into a few reports a second. */
export class ProgressMeter {
  readonly #work: Workload;
  readonly #epoch: number;
  #recent = new Totals();
  #frames: number;
  #lastReport: number;
  #speed = { frames: 0, seconds: 0 };

  constructor(work: Workload, epoch: number, now: number, framesDone: number) {
    this.#frames = framesDone;
    this.#work = work;
    this.#epoch = epoch;
    this.#lastReport = now;
  }

  /** Gives a report if one is due: after a run's first results, a pass's last, and every so often between. */
  add(results: Results, now: number, urgent: boolean): Omit<Progress, 'learningRate' | 'step'> | undefined {
    const { epochs, trainFrames, cvFrames } = this.#work;
    const recent = this.#recent.add(results);
    const seconds = now - this.#lastReport;
    const frames = this.#frames + recent.frames;
    const isFirst = this.#epoch === 1 && this.#frames === 0;
    if (seconds < REPORT_SECONDS && !isFirst && !urgent && frames < trainFrames) return undefined;

    const kept = Math.exp(-seconds / SPEED_SECONDS);
    this.#speed = {
      frames: kept * this.#speed.frames + recent.frames,
      seconds: kept * this.#speed.seconds + seconds,
    };
    this.#recent = new Totals();
    this.#frames = frames;
    this.#lastReport = now;

    const framesPerSecond = this.#speed.frames / Math.max(this.#speed.seconds, 1e-6);
    const framesLeft = (epochs - this.#epoch + 1) * (trainFrames + VALIDATION_COST * cvFrames) - frames;
    return {
      epoch: this.#epoch,
      epochs,
      fraction: Math.min(frames / trainFrames, 1),
      crossEntropy: recent.crossEntropy,
      accuracy: recent.accuracy,
      ...(recent.objective !== undefined && { objective: recent.objective }),
      framesPerSecond,
      secondsLeft: Math.max(framesLeft, 0) / framesPerSecond,
    };
  }
}
