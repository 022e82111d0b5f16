import type { Net } from '../../src/analysis/benchmark.ts';
import type { RaceNet } from '../nets.ts';
import type { Platform } from '../platforms.ts';
import type { Adapter } from '../step/adapter.ts';
import type { Trial } from '../step/trial.ts';
import type { TemporalNet } from '../temporal/problem.ts';

export interface Selection {
  readonly nets: readonly Net[];
  /** Those, and the ones that only the races of bare steps have. */
  readonly raceNets: readonly RaceNet[];
  /** Whether the nets were asked for by name, which brings in the rows that take minutes. */
  readonly named: boolean;
  readonly platforms: readonly Platform[];
  /** Chromium's, with WebGPU switched on. */
  readonly adapter: Adapter | undefined;
  readonly temporal: {
    readonly nets: readonly TemporalNet[];
    /** Without them, two that suit the net and the device. */
    readonly batchSizes?: readonly number[];
    readonly devices: readonly Trial['device'][];
    /** For each peer's trial. */
    readonly seconds: number;
  };
  /** For temporary files. */
  readonly folder: string;
}

export type Suite = (selection: Selection) => Promise<void>;
