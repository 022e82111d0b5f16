import { rmSync, type Stats } from 'node:fs';
import { open, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { ByteSink } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';

const standardOutput: ByteSink = {
  write: (bytes) =>
    new Promise((resolve, reject) =>
      process.stdout.write(bytes, (error) => (error ? reject(error) : resolve())),
    ),
};

/** Files being written, which must not outlive the process. */
const unfinished = new Set<string>();
process.on('exit', () => unfinished.forEach((path) => rmSync(path, { force: true })));

/** The files that they are to replace. */
const doomed = new Set<Stats>();

/** What is read to make an output must not be lost to it. */
export function refuseIfDoomed({ dev, ino }: Stats, name: string): void {
  for (const file of doomed) {
    if (file.dev === dev && file.ino === ino)
      throw new UserError(
        `${name} is read to make the output, which would replace it. Write to another file.`,
      );
  }
}

/** Gives `produce` a sink for `path`, or standard output for `-`. A file appears whole or not at all. */
export async function writeOutput<T>(path: string, produce: (sink: ByteSink) => Promise<T>): Promise<T> {
  if (path === '-') return produce(standardOutput);
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory()) throw new UserError(`${path} is a folder. Name a file to write.`);
  // A device or a pipe, such as /dev/null, must be written and not replaced.
  if (existing && !existing.isFile()) return writeTo(path, produce);
  if (!(await stat(dirname(path)).catch(() => undefined))) {
    throw new UserError(`Cannot write ${path}: there is no folder ${dirname(path)}. Create it first.`);
  }

  const draft = `${path}.${process.pid}.part`;
  unfinished.add(draft);
  if (existing) doomed.add(existing);
  try {
    const result = await writeTo(draft, produce);
    await rename(draft, path);
    return result;
  } finally {
    rmSync(draft, { force: true });
    unfinished.delete(draft);
    if (existing) doomed.delete(existing);
  }
}

/** Removes what killed processes left of these files of a folder. No other process may be writing them. */
export async function removeDrafts(folder: string, names: readonly string[]): Promise<void> {
  const isDraft = (name: string): boolean => names.includes(/^(.*)\.\d+\.part$/.exec(name)?.[1] ?? '');
  for (const name of (await readdir(folder)).filter(isDraft)) await rm(join(folder, name), { force: true });
}

export function writeText(path: string, text: string): Promise<void> {
  return writeOutput(path, (sink) => sink.write(new TextEncoder().encode(text)));
}

async function writeTo<T>(path: string, produce: (sink: ByteSink) => Promise<T>): Promise<T> {
  const handle = await open(path, 'w');
  try {
    return await produce({ write: (bytes) => handle.writeFile(bytes) });
  } finally {
    await handle.close();
  }
}
