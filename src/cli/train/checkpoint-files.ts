import { existsSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ByteSink, ByteSource } from '../../base/bytes.ts';
import type { CheckpointStore } from '../../train/checkpoint.ts';
import { NodeFiles } from '../files.ts';

/** A run folder's two checkpoints. */
export class CheckpointFiles implements CheckpointStore {
  readonly #newest: string;
  readonly #previous: string;
  readonly #draft: string;
  readonly #files = new NodeFiles();

  constructor(folder: string) {
    this.#newest = join(folder, 'checkpoint');
    this.#previous = `${this.#newest}.previous`;
    this.#draft = `${this.#newest}.draft`;
  }

  get exist(): boolean {
    return [this.#newest, this.#previous].some(existsSync);
  }

  async write(produce: (sink: ByteSink) => Promise<void>): Promise<void> {
    this.#files.close();
    const handle = await open(this.#draft, 'w');
    try {
      await produce({ write: (bytes) => handle.writeFile(bytes) });
      await handle.sync();
    } catch (error) {
      await rm(this.#draft, { force: true });
      throw error;
    } finally {
      await handle.close();
    }
    if (existsSync(this.#newest)) await rename(this.#newest, this.#previous);
    await rename(this.#draft, this.#newest);
  }

  list(): Promise<ByteSource[]> {
    return Promise.all(
      [this.#newest, this.#previous].filter(existsSync).map((path) => this.#files.open(path)),
    );
  }

  /** The newest goes last, so that an interruption leaves no older one in its place. */
  async remove(): Promise<void> {
    this.#files.close();
    for (const path of [this.#draft, this.#previous, this.#newest]) await rm(path, { force: true });
  }
}
