import { NETS, type Net } from '../src/analysis/benchmark.ts';

export const hiddenOf = (net: Net): number[] => NETS[net].slice(1, -1);
export const classesOf = (net: Net): number => NETS[net].at(-1)!;
