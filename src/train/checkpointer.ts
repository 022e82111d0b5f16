import type { Backend } from '../backends/backend.ts';
import { DeviceFault, messageOf } from '../base/errors.ts';
import {
  newestCheckpoint,
  saveCheckpoint,
  type Checkpoint,
  type CheckpointStore,
  type RunState,
} from './checkpoint.ts';

/** What a host does so that a run outlives its process and its device. */
export interface Checkpointing {
  readonly store: CheckpointStore;
  /** The usual time between two checkpoints. */
  readonly seconds: number;
  /** A back end in place of a failed one, for the first time or a later one. The host disposes of it. */
  reconnect(attempt: number): Promise<Backend>;
  /** Of a fault that the run has outlived. */
  warn(message: string): void;
}

/** A large model is saved less often, so that saving takes no more than this share of the time. */
const MOST_TIME_SAVING = 0.05;
const MAX_RECONNECTIONS = 3;

/** Decides when to take checkpoints, and what to do about a failure. */
export class Checkpointer {
  readonly #host: Checkpointing;
  #dueAt = 0;
  #reconnections = 0;
  #warned = false;

  constructor(host: Checkpointing) {
    this.#host = host;
    this.#dueAt = performance.now() + 1000 * host.seconds;
  }

  get due(): boolean {
    return performance.now() >= this.#dueAt;
  }

  /** A full disk is no reason to end a run. */
  async save(state: RunState): Promise<void> {
    const started = performance.now();
    try {
      await saveCheckpoint(this.#host.store, state);
      this.#warned = false;
    } catch (error) {
      if (error instanceof DeviceFault) throw error;
      const remedy = 'Training goes on. Free some space, or it can be resumed only from an earlier point.';
      if (!this.#warned)
        this.#host.warn(`A checkpoint could not be written (${messageOf(error)}). ${remedy}`);
      this.#warned = true;
    }
    const now = performance.now();
    this.#dueAt = now + Math.max(1000 * this.#host.seconds, (now - started) / MOST_TIME_SAVING);
  }

  /** Gives what is needed to go on after a lost device. Any other error is thrown again. */
  async recover(error: unknown): Promise<{ backend: Backend; checkpoint: Checkpoint }> {
    if (!(error instanceof DeviceFault) || this.#reconnections === MAX_RECONNECTIONS) throw error;
    const checkpoint = await newestCheckpoint(this.#host.store);
    if (!checkpoint) throw error;
    const backend = await this.#host.reconnect(++this.#reconnections);
    const { kind, device } = backend.info;
    this.#host.warn(`The GPU failed. Training goes on from the last checkpoint, on ${kind} (${device}).`);
    return { backend, checkpoint };
  }
}
