import { Random } from '../base/random.ts';
import type { NextStep } from '../engine/engine.ts';
import type { RunControl } from './control.ts';
import type { PassState, Position } from './position.ts';
import type { Project } from './project.ts';
import { type Phases, rateScale, type ScheduleState } from './schedule.ts';
import { coefficientsOf } from './update-rule.ts';

/** Gives each training step of an epoch its rate, coefficients and random word, and counts it in the position. */
export class StepCounter {
  readonly pass: Readonly<PassState>;
  readonly next: NextStep;
  /** Gives the step parameters that `next` would, and counts nothing. */
  readonly rehearsal: () => NextStep;

  constructor(
    project: Project & { readonly schedule: Phases },
    examples: number,
    state: ScheduleState,
    position: Position,
    control: RunControl,
    /** How many copies of the model take the steps in turn. */
    jobs = 1,
  ) {
    const { pass } = position;
    const masks = new Random(project.seed, 'masks', state.epoch + 1).skip(pass.steps);
    this.pass = pass;
    this.next = (frames) => {
      const update = { ...project.update, ...control.live };
      const rate =
        update.learningRate * rateScale(project.schedule, state, (pass.cursor + frames / 2) / examples);
      pass.cursor += frames;
      position.steps++;
      pass.steps++;
      pass.learningRate = rate;
      const age = Math.ceil(++position.age / jobs);
      const facts = { rate, batchSize: project.batching.batchSize, frames, age };
      return { ...coefficientsOf(update, facts), random: masks.below(2 ** 32) };
    };
    this.rehearsal = () =>
      new StepCounter(project, examples, state, structuredClone(position), control, jobs).next;
  }
}
