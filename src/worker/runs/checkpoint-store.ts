import type { ByteSink, ByteSource } from '../../base/bytes.ts';
import type { CheckpointStore } from '../../train/checkpoint.ts';
import { removeEntries } from '../host/private-folders.ts';
import { PrivateFile } from '../host/scratch.ts';
import { checkpointFiles, checkpointFolder } from './checkpoints.ts';

export class RunCheckpoints implements CheckpointStore {
  readonly #runId: string;

  constructor(runId: string) {
    this.#runId = runId;
  }

  /** It takes its place only when it is whole. A writable stream would see to that too, in over twice the time. */
  async write(produce: (sink: ByteSink) => Promise<void>): Promise<void> {
    const folder = await checkpointFolder(this.#runId);
    const before = (await checkpointFiles(this.#runId)).at(0)?.name;
    const name = String(Number(before ?? 0) + 1);
    const file = await PrivateFile.filledBy(produce);
    await file.keepAs(folder, name);
    await removeEntries(folder, (other) => other !== name && other !== before);
  }

  async list(): Promise<ByteSource[]> {
    return (await checkpointFiles(this.#runId)).map((file) => ({
      name: `checkpoint ${file.name}`,
      size: file.size,
      read: async (at, length) => new Uint8Array(await file.slice(at, at + length).arrayBuffer()),
    }));
  }
}
