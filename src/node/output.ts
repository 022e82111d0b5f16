// Every file is written here: whole or not at all, through links, with its mode kept, and never over an input.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import type { ByteSink } from '../base/bytes.ts';
import { messageOf, UserError } from '../base/errors.ts';
import { type Claim, claimOutput, refuseIfInput, statOf } from './guard.ts';

export const STANDARD_OUTPUT = 'standard output';
const DRAFT = /^\.(.+)\.[\da-f]{8}\.part$/s;
/** Leaves room in a name of 255 bytes. */
const MAX_DRAFT_STEM = 64;

/** Drafts must not outlive the process. */
const drafts = new Set<string>();
process.on('exit', () => drafts.forEach(discard));

/** The files that `removeOutputs` has removed, whose successors take their modes. */
const removed = new Map<string, fs.BigIntStats>();

interface Output extends ByteSink {
  /** Brings out any error that the system has held back. */
  finish(): Promise<void>;
  commit(): Promise<void>;
  close(): Promise<void>;
}

/** A `/` in the name makes a subfolder. */
type AddFile = (name: string, write: (sink: ByteSink) => Promise<void>) => Promise<void>;

export function hasUnfinishedOutput(): boolean {
  return drafts.size > 0;
}

/** Gives `produce` a sink for `path`, or standard output for `-`. */
export function writeOutput<T>(path: string, produce: (sink: ByteSink) => Promise<T>): Promise<T> {
  return writeOutputs([path], ([sink]) => produce(sink));
}

export function writeText(path: string, text: string): Promise<void> {
  return writeOutput(path, (sink) => sink.write(new TextEncoder().encode(text)));
}

/** For files that belong together. None takes its place until all are written, and `beforeCommit` has passed. */
export async function writeOutputs<T>(
  paths: readonly string[],
  produce: (sinks: ByteSink[]) => Promise<T>,
  beforeCommit?: () => void,
): Promise<T> {
  const outputs: Output[] = [];
  const claims: Claim[] = [];
  const check = (): void => claims.forEach((claim) => claim.check());
  try {
    for (const path of paths) {
      const isStandard = path === '-' || path === '/dev/stdout';
      const target = isStandard ? process.stdout.fd : await writing(path, () => targetOf(path));
      claims.push(claimOutput(target, isStandard ? STANDARD_OUTPUT : path));
      outputs.push(
        typeof target === 'number' ? standardOutput : await writing(path, () => openFile(target, path)),
      );
    }
    const result = await produce(
      outputs.map((output) => ({ write: async (bytes) => (check(), output.write(bytes)) })),
    );
    for (const output of outputs) await output.finish();
    check();
    beforeCommit?.();
    for (const output of outputs) await output.commit();
    return result;
  } finally {
    for (const claim of claims) claim.release();
    for (const output of outputs) await output.close();
  }
}

/** The files that `produce` adds, one for an utterance, appear together in `path`. That must be new or empty. */
export async function writeFolder(path: string, produce: (addFile: AddFile) => Promise<void>): Promise<void> {
  const existing = statOf(path);
  if (existing && !existing.isDirectory()) throw new UserError(`${path} is a file. Name a new folder.`);
  if (existing && fs.readdirSync(path).length > 0)
    throw new UserError(`${path} is not empty. Name a new folder, so that nothing is overwritten.`);
  const target = await writing(path, () => targetOf(resolve(path)));
  // A folder that is there stays: it may be a mount point, or have a mode of its own.
  const draft = newDraft(existing ? join(target, 'files') : target);
  try {
    await writing(path, () => fs.mkdirSync(draft, { recursive: true }));
    await produce((name, write) => writeInFolder(join(draft, name), join(path, name), write));
    await writing(path, () => {
      if (!existing) return fs.renameSync(draft, target);
      for (const name of fs.readdirSync(draft)) fs.renameSync(join(draft, name), join(target, name));
    });
  } finally {
    discard(draft);
  }
}

/** Synchronous, which for thousands of small files is several times quicker. */
async function writeInFolder(draft: string, name: string, write: Parameters<AddFile>[1]): Promise<void> {
  if (fs.existsSync(draft))
    throw new UserError(`Two utterances would be written to ${basename(name)}. Make keys unique.`);
  const file = await writing(name, () => {
    fs.mkdirSync(dirname(draft), { recursive: true });
    return fs.openSync(draft, 'w');
  });
  try {
    await write({ write: (bytes) => writing(name, () => fs.writeFileSync(file, bytes)) });
  } finally {
    await writing(name, () => fs.closeSync(file));
  }
}

/** Removes files, or none if one is an input. A link stays, so that the next output goes through it. */
export function removeOutputs(paths: readonly string[]): void {
  for (const path of paths) refuseIfInput(path, path);
  for (const path of paths) {
    const info = statOf(path);
    if (!info?.isFile()) continue;
    const target = targetOf(path);
    fs.accessSync(target, fs.constants.W_OK);
    fs.rmSync(target);
    removed.set(target, info);
  }
}

/** Removes what killed processes left of these files. No other process may be writing them. */
export function removeDrafts(paths: readonly string[]): void {
  for (const target of paths.map(targetOf)) {
    const folder = dirname(target);
    for (const name of fs.existsSync(folder) ? fs.readdirSync(folder) : [])
      if (DRAFT.exec(name)?.[1] === basename(target)) discard(join(folder, name));
  }
}

/** Where a path's links lead, whether or not a file is there yet. */
export function targetOf(path: string): string {
  const info = statOf(path);
  // The link to a pipe, such as /dev/fd/63, leads to no path.
  if (info && !info.isFile() && !info.isDirectory()) return path;
  try {
    return fs.realpathSync.native(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || dirname(path) === path) throw error;
  }
  const folder = targetOf(dirname(path));
  const isLink = fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? targetOf(resolve(folder, fs.readlinkSync(path))) : join(folder, basename(path));
}

/** Puts the output's name to a refusal by the system, which names no file or only the draft. */
export async function writing<T>(name: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw error instanceof Error && 'syscall' in error ? writeFailure(name, error as Error) : error;
  }
}

export function writeFailure(name: string, error: NodeJS.ErrnoException): UserError {
  const [, cause = messageOf(error)] = getSystemErrorMap().get(error.errno ?? 0) ?? [];
  return new UserError(`Cannot write ${name}: ${cause}.`, { cause: error });
}

const standardOutput: Output = {
  write: (bytes) =>
    new Promise((done, fail) =>
      process.stdout.write(bytes, (error) => (error ? fail(writeFailure(STANDARD_OUTPUT, error)) : done())),
    ),
  finish: async () => {},
  commit: async () => {},
  close: async () => {},
};

async function openFile(target: string, name: string): Promise<Output> {
  const existing = statOf(target);
  if (existing?.isDirectory() || name.endsWith('/') || name.endsWith(sep))
    throw new UserError(`${name} is a folder. Name a file to write.`);
  if (!statOf(dirname(target)))
    throw new UserError(`Cannot write ${name}: there is no folder ${dirname(target)}. Create it first.`);
  // Renaming would get round a file's write protection.
  if (existing) fs.accessSync(target, fs.constants.W_OK);
  const earlier = existing ?? removed.get(target);
  // A device or a pipe, such as /dev/null, must be written and not replaced.
  const draft = existing && !existing.isFile() ? undefined : newDraft(target);
  const handle = await (draft ? open(draft, 'wx', earlier && 0o600) : open(target, 'w')).catch((error) => {
    if (draft) drafts.delete(draft);
    throw error;
  });
  return {
    write: (bytes) => writing(name, () => handle.writeFile(bytes)),
    finish: () =>
      writing(name, async () => {
        if (draft && earlier) await inherit(handle, earlier);
        if (draft) await handle.sync();
        await handle.close();
      }),
    commit: () => writing(name, () => void (draft && fs.renameSync(draft, target))),
    async close() {
      await handle.close().catch(() => {});
      if (draft) discard(draft);
    },
  };
}

/** As far as the user's rights and the file system allow. */
async function inherit(handle: FileHandle, { uid, gid, mode }: fs.BigIntStats): Promise<void> {
  await handle.chown(-1, Number(gid)).catch(() => {});
  await handle.chown(Number(uid), -1).catch(() => {});
  await handle.chmod(Number(mode) & 0o777).catch(() => {});
}

/** Hidden, so that a folder which is being read does not gain a file. */
function newDraft(target: string): string {
  const stem = basename(target).slice(0, MAX_DRAFT_STEM);
  const draft = join(dirname(target), `.${stem}.${randomBytes(4).toString('hex')}.part`);
  drafts.add(draft);
  return draft;
}

function discard(draft: string): void {
  fs.rmSync(draft, { recursive: true, force: true });
  drafts.delete(draft);
}
