import { NETS, type Net } from '../src/analysis/benchmark.ts';

/** The races have two more, whose widths nothing was tuned to. */
export const RACE_NETS = { ...NETS, narrow: [360, 300, 300, 183], uneven: [440, 900, 700, 1937] };
export type RaceNet = keyof typeof RACE_NETS;

export const hiddenOf = (net: Net): number[] => NETS[net].slice(1, -1);
export const classesOf = (net: Net): number => NETS[net].at(-1)!;
