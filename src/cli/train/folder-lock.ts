import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../../base/errors.ts';

const LOCK = /^lock\.(\d+)@(.+)$/;

/**
 * Keeps other processes out of a folder until this one ends, or calls what is returned. Each process announces
 * itself before it looks for others, so two that come together cannot both miss each other.
 */
export function lockFolder(folder: string): () => void {
  const own = `lock.${process.pid}@${hostname()}`;
  const release = (): void => {
    process.off('exit', release);
    rmSync(join(folder, own), { force: true });
  };
  writeFileSync(join(folder, own), '');
  process.on('exit', release);

  for (const name of readdirSync(folder)) {
    const [, pid, host] = LOCK.exec(name) ?? [];
    if (!pid || name === own) continue;
    if (host === hostname() && !isAlive(Number(pid))) rmSync(join(folder, name), { force: true });
    else {
      release();
      throw new UserError(
        `${folder} is in use by process ${pid} on ${host}. If that has ended, remove ${join(folder, name)}.`,
      );
    }
  }
  return release;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
