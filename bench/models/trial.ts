import { formatBytes } from '../../src/base/units.ts';
import { type Measured, measureNode, peakBytesIn } from '../time-program.ts';

/** Where a part of the benchmark works, and what it times. */
export interface Trial {
  readonly folder: string;
  /** Runs the built executable, which must succeed. */
  run(...args: string[]): Measured;
}

export function trialOf(folder: string, executable: string): Trial {
  return { folder, run: (...args) => measureNode(executable, ...args) };
}

export function secondsOf({ succeeded, processorSeconds }: Measured): string {
  return succeeded ? processorSeconds.toFixed(2) : 'not run';
}

export function withPeak(measured: Measured): string {
  return `${secondsOf(measured)} (${formatBytes(peakBytesIn(measured.log))})`;
}
