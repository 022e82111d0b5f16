import type { Problem } from '../../src/analysis/benchmark.ts';
import type { ComputeHost } from '../../src/base/host.ts';
import type { Entrant } from '../step/entrant.ts';
import { startPython, torchDevice } from '../step/pytorch.ts';
import type { AnyTrial } from '../step/trial.ts';
import { padded } from './padded.ts';
import source from './pytorch.py?raw';

export async function enter(
  problem: Required<Problem>,
  trial: AnyTrial,
  host: ComputeHost,
): Promise<Entrant> {
  const { features, labels, parameters, ...rest } = padded(problem);
  const shapes = parameters.map(({ rows, cols }) => ({ rows, cols }));
  const arrays = [features, labels, ...parameters.map(({ data }) => data)];
  return startPython(source, { ...rest, parameters: shapes, device: await torchDevice(trial, host) }, arrays);
}
