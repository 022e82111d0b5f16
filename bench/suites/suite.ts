import type { Net } from '../../src/analysis/benchmark.ts';
import type { Platform } from '../platforms.ts';
import type { Adapter } from '../step/adapter.ts';

export interface Selection {
  readonly nets: readonly Net[];
  /** Whether the nets were asked for by name, which brings in the rows that take minutes. */
  readonly named: boolean;
  readonly platforms: readonly Platform[];
  /** Chromium's, with WebGPU switched on. */
  readonly adapter: Adapter | undefined;
  /** For temporary files. */
  readonly folder: string;
}

export type Suite = (selection: Selection) => Promise<void>;
