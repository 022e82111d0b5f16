import { defaultProject } from '../../src/train/presets.ts';
import { newRecord, withEvent } from '../../src/worker/runs/record.ts';

/** A finished run whose epochs have these cv cross entropies. A negative one was rolled back. */
export function runWith(losses, { name = 'Run', project = defaultProject(), ...rest } = {}) {
  const speed = { framesPerSecond: 1000, learningRate: 0.1 };
  const events = losses.flatMap((loss, i) => [
    {
      kind: 'progress',
      epoch: i + 1,
      fraction: 1,
      step: i + 1,
      crossEntropy: 3,
      accuracy: 0.25,
      secondsLeft: 0,
      ...speed,
    },
    {
      kind: 'epoch',
      epoch: i + 1,
      frames: 9,
      trainCe: 3,
      trainAccuracy: 0.25,
      cvCe: Math.abs(loss),
      cvAccuracy: 0.5,
      accepted: loss > 0,
      ...speed,
    },
  ]);
  const record = events.reduce(withEvent, newRecord(`project/${name}`, name, project));
  return { ...record, outcome: 'finished', ...rest };
}
