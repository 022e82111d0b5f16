// What the benchmark tries on a machine.
import { BATCH_SIZE, flopsPerFrame, type Net, NETS } from '../../analysis/benchmark.ts';
import type { BackendInfo } from '../../backends/backend.ts';
import { precisionNote, PRECISIONS } from '../../engine/compute.ts';
import type { Speed, Trial } from '../../worker/benchmark.ts';

/** A measurement takes four steps at least, and a software adapter needs seconds for one of the largest net. */
const MOST_STEP_SECONDS = 2;

export interface Row extends Trial {
  readonly speed?: Speed;
  /** Why it has no speed. A row with neither has yet to be measured. */
  readonly problem?: string;
}

/** Each series goes from the smallest net to the largest. */
export function rowsFor(backends: readonly BackendInfo[]): Row[] {
  const nets = Object.keys(NETS) as Net[];
  return backends.flatMap((info) =>
    PRECISIONS.filter((precision) => !precisionNote({ precision }, info)).flatMap((precision) =>
      nets.map((net) => ({ kind: info.kind, precision, net })),
    ),
  );
}

export function isDone({ speed, problem }: Row): boolean {
  return speed !== undefined || problem !== undefined;
}

export function flopsOf(net: Net, { framesPerSecond }: Speed): number {
  return framesPerSecond * flopsPerFrame(NETS[net]);
}

/** Judged by the last net of its series that was measured. */
export function whyLeftOut(trial: Trial, rows: readonly Row[]): string | undefined {
  const last = rows.findLast(
    ({ kind, precision, speed }) => kind === trial.kind && precision === trial.precision && speed,
  );
  if (!last) return undefined;
  const seconds = (BATCH_SIZE * flopsPerFrame(NETS[trial.net])) / flopsOf(last.net, last.speed!);
  return seconds > MOST_STEP_SECONDS
    ? `Left out: one step would take about ${Math.round(seconds)} s.`
    : undefined;
}
