import { existsSync, renameSync } from 'node:fs';
import type { ByteSink, ByteSource } from '../../base/bytes.ts';
import { NodeFiles } from '../../node/files.ts';
import { removeOutputs, targetOf, writeOutputs } from '../../node/output.ts';
import type { CheckpointStore } from '../../train/checkpoint.ts';
import type { FolderLock } from './folder-lock.ts';

/** A run folder's two checkpoints. */
export class CheckpointFiles implements CheckpointStore {
  /** The newest, and the one before it. */
  readonly paths: readonly [string, string];
  readonly #lock: () => FolderLock | undefined;
  readonly #files = new NodeFiles();

  constructor(path: string, lock: () => FolderLock | undefined = () => undefined) {
    const newest = targetOf(path);
    this.paths = [newest, `${newest}.previous`];
    this.#lock = lock;
  }

  get exist(): boolean {
    return this.paths.some((path) => existsSync(path));
  }

  async write(produce: (sink: ByteSink) => Promise<void>): Promise<void> {
    this.close();
    const [newest, previous] = this.paths;
    const rotate = (): void => {
      this.#lock()?.check();
      if (existsSync(newest)) renameSync(newest, previous);
    };
    await writeOutputs([newest], ([sink]) => produce(sink), rotate).catch((error: unknown) => {
      // A lost lock is no cause to warn and go on: the run's next report ends it.
      if (this.#lock()?.isHeld !== false) throw error;
    });
  }

  list(): Promise<ByteSource[]> {
    return Promise.all(this.paths.filter((path) => existsSync(path)).map((path) => this.#files.open(path)));
  }

  /** The newest goes last, so that an interruption leaves no older one in its place. */
  async remove(): Promise<void> {
    this.close();
    this.#lock()?.check();
    removeOutputs(this.paths.toReversed());
  }

  close(): void {
    this.#files.close();
  }
}
