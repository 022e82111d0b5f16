// One writer to a folder, across hosts and containers. A lock is a file that its holder keeps touching.
//
// `proper-lockfile` does not serve here: it touches its lock from the event loop, which training may hold up for
// longer than any timeout, and it trusts the clocks of all hosts to agree.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { UserError } from '../../base/errors.ts';
import { writing } from '../../node/output.ts';
import { log } from '../status.ts';

export const LOCK = /^lock\.(\d+)@(.+?)(?:\.[\da-f]{8})?$/;
const BEAT_MS = 500;
/** A lock that stays untouched for this many beats has no holder. */
const STALE_BEATS = 20;

/** A thread of its own, so that a busy process never looks dead. */
const HEARTBEAT_SOURCE = `
  Promise.all([import('node:fs'), import('node:worker_threads')]).then(([fs, { parentPort, workerData }]) => {
    setInterval(() => {
      try { fs.utimesSync(workerData.path, new Date(), new Date()); } catch {}
    }, workerData.beatMs);
    parentPort.postMessage('started');
  });`;

export class FolderLock {
  readonly #folder: string;
  readonly #path: string;
  readonly #heartbeat: Worker;

  /** Each process announces itself before it looks for others, so two that come together cannot both miss each other. */
  static async acquire(folder: string, beatMs = BEAT_MS): Promise<FolderLock> {
    const own = lockName(process.pid);
    await writing(folder, () => fs.writeFileSync(join(folder, own), ''));
    const lock = new FolderLock(folder, join(folder, own), beatMs);
    try {
      await once(lock.#heartbeat, 'message');
      lock.#heartbeat.unref();
      for (const name of fs.readdirSync(folder)) {
        const [, pid, host] = LOCK.exec(name) ?? [];
        if (!pid || name === own) continue;
        const holder = `process ${pid} on ${host}`;
        const known = name === lockName(Number(pid)) ? isAlive(Number(pid)) : undefined;
        if (known ?? (await isTouched(join(folder, name), holder, beatMs)))
          throw new UserError(`${folder} is in use by ${holder}. End that run, or choose another folder.`);
        fs.rmSync(join(folder, name), { force: true });
      }
    } catch (error) {
      lock.release();
      throw error;
    }
    return lock;
  }

  private constructor(folder: string, path: string, beatMs: number) {
    this.#folder = folder;
    this.#path = path;
    this.#heartbeat = new Worker(HEARTBEAT_SOURCE, { eval: true, workerData: { path, beatMs } });
    process.on('exit', this.release);
  }

  /** A process that was frozen for long, as on a suspended machine, may find that another has taken its place. */
  get isHeld(): boolean {
    return touchedAt(this.#path) !== undefined;
  }

  /** To be called before each change to the folder. */
  readonly check = (): void => {
    if (this.isHeld) return;
    throw new UserError(
      `This run no longer holds ${this.#folder}: another has taken it over, or the lock was removed. ` +
        'It stops, and writes nothing more.',
    );
  };

  readonly release = (): void => {
    process.off('exit', this.release);
    void this.#heartbeat.terminate();
    fs.rmSync(this.#path, { force: true });
  };
}

/** The last part tells apart containers and boots that share a host name, but not their process ids. */
function lockName(pid: number): string {
  const boot = readProc('sys/kernel/random/boot_id');
  const namespace = fs.existsSync('/proc/self/ns/pid') ? fs.readlinkSync('/proc/self/ns/pid') : '';
  const space = createHash('sha256').update(`${boot}${namespace}`).digest('hex').slice(0, 8);
  return `lock.${pid}@${hostname()}.${space}`;
}

/** Undefined where only its lock can tell: the id may have passed to another process. */
function isAlive(pid: number): boolean | undefined {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return false;
  }
  const state = /.*\) (\w)/s.exec(readProc(`${pid}/stat`))?.[1];
  // Z is dead and not yet reaped. T is stopped, as by Ctrl-Z, and so touches nothing.
  return state === 'Z' ? false : state === 'T' ? true : undefined;
}

/** Watches for a change, rather than judge the lock's age by this host's clock. */
async function isTouched(path: string, holder: string, beatMs: number): Promise<boolean> {
  const first = touchedAt(path);
  for (let beat = 0; beat < STALE_BEATS; beat++) {
    if (beat === 3) log(`Waiting to see whether ${holder}, which has the folder, is still running.`);
    await setTimeout(beatMs);
    const now = touchedAt(path);
    if (now === undefined) return false;
    if (now !== first) return true;
  }
  return false;
}

/** Opening a file makes NFS ask its server, where `stat` may be answered from a cache. */
function touchedAt(path: string): number | undefined {
  let descriptor: number;
  try {
    descriptor = fs.openSync(path, 'r');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ESTALE') return undefined;
    throw error;
  }
  try {
    return fs.fstatSync(descriptor).mtimeMs;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Empty on a system that has no /proc. */
function readProc(name: string): string {
  try {
    return fs.readFileSync(`/proc/${name}`, 'latin1');
  } catch {
    return '';
  }
}
