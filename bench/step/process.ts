// Trials in Node. Each has a process of its own, so that a driver's crash or hang loses only that one.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { UserError } from '../../src/base/errors.ts';
import type { AnyTrial } from './trial.ts';

/** A trial, which gives an `Outcome`, or a question, which gives the `Adapter` or the kernels' `Verdict`s. */
export type Request = AnyTrial | { about: 'adapter' | 'kernels'; flags?: boolean };
/** What is `unavailable` cannot be had on this machine; any other fault is a failure. */
export type Reply<T> = { result: T } | { fault: string; unavailable: boolean };

/** `script` is the bundle of in-node.ts. With no `seconds` it may take any time. */
export async function inProcess<T>(script: string, request: Request, seconds?: number): Promise<T> {
  const child = fork(script, [JSON.stringify(request)], {
    execArgv: [],
    // Whatever the libraries print stays out of the report.
    stdio: ['ignore', 2, 2, 'ipc'],
    timeout: seconds && Math.ceil(1000 * seconds),
    killSignal: 'SIGKILL',
  });
  let reply = undefined as Reply<T> | undefined;
  child.on('message', (message: Reply<T>) => (reply = message));
  const [status, signal] = await once(child, 'close');
  if (!reply && child.killed) throw new Error(`stopped after ${Math.round(seconds!)} s`);
  if (!reply) throw new Error(`its process ended with ${signal ?? `status ${status}`}`);
  if ('fault' in reply) throw new (reply.unavailable ? UserError : Error)(reply.fault);
  return reply.result;
}
