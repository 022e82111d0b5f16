export const BATCH_SIZE = 256;

/** Sigmoid networks: the input's width, the hidden layers', and the number of classes. */
export const NETS = {
  small: [429, 256, 256, 136],
  medium: [429, 1024, 1024, 1024, 3001],
  switchboard: [429, 2048, 2048, 2048, 2048, 2048, 2048, 2048, 3001],
};
export type Net = keyof typeof NETS;

export const hiddenOf = (net: Net): number[] => NETS[net].slice(1, -1);
export const classesOf = (net: Net): number => NETS[net].at(-1)!;
