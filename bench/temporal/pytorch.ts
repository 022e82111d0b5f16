import type { Problem } from '../../src/analysis/benchmark.ts';
import type { Entrant } from '../step/entrant.ts';
import { startPython } from '../step/pytorch.ts';
import { padded } from './padded.ts';
import source from './pytorch.py?raw';

export function enter(problem: Required<Problem>): Promise<Entrant> {
  const { features, labels, parameters, ...rest } = padded(problem);
  const shapes = parameters.map(({ rows, cols }) => ({ rows, cols }));
  const arrays = [features, labels, ...parameters.map(({ data }) => data)];
  return startPython(source, { ...rest, parameters: shapes }, arrays);
}
