/** Lets a user pause or stop a run, and keeps the time that it has spent unpaused. */
export class RunControl {
  #stopped = false;
  #pause?: { readonly ended: Promise<void>; end(): void };
  #idleMs = 0;

  get stopped(): boolean {
    return this.#stopped;
  }

  /** A clock that stands still while the run waits in `mayContinue`. */
  get seconds(): number {
    return (performance.now() - this.#idleMs) / 1000;
  }

  pause(): void {
    if (this.#pause || this.#stopped) return;
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => (end = resolve));
    this.#pause = { ended, end };
  }

  resume(): void {
    this.#pause?.end();
    this.#pause = undefined;
  }

  stop(): void {
    this.#stopped = true;
    this.resume();
  }

  /** Waits out a pause, then says whether to go on. */
  async mayContinue(): Promise<boolean> {
    const since = performance.now();
    await this.#pause?.ended;
    this.#idleMs += performance.now() - since;
    return !this.#stopped;
  }
}
