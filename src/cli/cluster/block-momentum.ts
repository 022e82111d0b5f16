// An average moves only as far as one job does. Momentum from round to round wins back the others' share.
import type { Engine } from '../../engine/engine.ts';
import type { Parameters } from '../../network/initialise.ts';

const VELOCITY = 'block velocity of ';
/** The momentum may remember this share of a run's rounds at most, so that a short run can still settle. */
const LONGEST_MEMORY = 1 / 20;

/** Makes a steady change count `times` over, if the run is long enough. */
export function blockMomentum(times: number, roundsInRun: number): number {
  return 1 - 1 / Math.max(1, Math.min(times, LONGEST_MEMORY * roundsInRun));
}

/** The velocities are the engine's to checkpoint and to clear, but no job needs them. */
export function isVelocity(name: string): boolean {
  return name.startsWith(VELOCITY);
}

/** Takes the engine from the jobs' average on by Nesterov's rule. `before` is where the jobs started. */
export async function addBlockMomentum(engine: Engine, before: Parameters, momentum: number): Promise<void> {
  if (momentum === 0) return;
  for (const [id, { data: start }] of before) {
    const name = VELOCITY + id;
    const velocity = engine.stateNames.includes(name)
      ? await engine.readNamed(name)
      : new Float32Array(start.length);
    const weights = await engine.readNamed(id);
    for (let i = 0; i < weights.length; i++) {
      velocity[i] = momentum * velocity[i] + (weights[i] - start[i]);
      weights[i] += momentum * velocity[i];
    }
    engine.writeNamed(name, velocity);
    engine.writeNamed(id, weights);
  }
}
