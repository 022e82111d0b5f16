import type { Update } from './update-rule.ts';

/** The settings that may change during a run. */
export type LiveSettings = Partial<Pick<Update, 'learningRate' | 'momentum'>>;

/** A user's hand on a run: pause, single steps, stop and live settings. It also keeps the time spent unpaused. */
export class RunControl {
  /** These replace the project's from the next step on. A schedule scales the new rate as it did the old. */
  live: LiveSettings = {};
  /** Asks for a checkpoint at the next chance. The trainer clears it. */
  checkpointWanted = false;
  /** Takes the checkpoint that is wanted while the run waits in a pause. The trainer sets it. */
  checkpointInPause?: () => Promise<void>;
  #paused = false;
  #stopped = false;
  #stepsAllowed = 0;
  #wake = (): void => {};
  #idleMs = 0;

  get paused(): boolean {
    return this.#paused;
  }

  get stopped(): boolean {
    return this.#stopped;
  }

  /** A clock that stands still while the run waits in `mayContinue`. */
  get seconds(): number {
    return (performance.now() - this.#idleMs) / 1000;
  }

  requestCheckpoint(): void {
    this.checkpointWanted = true;
    this.#wake();
  }

  pause(): void {
    this.#paused = true;
    this.checkpointWanted = true;
  }

  /** Pauses, but allows one more training step, and any validation that comes before it. */
  step(): void {
    this.#paused = true;
    this.#stepsAllowed++;
    this.#wake();
  }

  resume(): void {
    this.#paused = false;
    this.#stepsAllowed = 0;
    this.#wake();
  }

  stop(): void {
    this.#stopped = true;
    this.resume();
  }

  /** Waits out a pause, then says whether to go on. Paused, a caller that is `training` may take one step. */
  async mayContinue(training: boolean): Promise<boolean> {
    const since = performance.now();
    while (this.#paused && !this.#stopped && this.#stepsAllowed === 0) {
      if (this.checkpointWanted && this.checkpointInPause) await this.checkpointInPause();
      else await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    this.#idleMs += performance.now() - since;
    if (training && this.#stepsAllowed > 0) this.#stepsAllowed--;
    return !this.#stopped;
  }
}
