// The flags that say where a command computes.
import { type Command, Option } from 'commander';
import { type Backend, BACKEND_CHOICES, type BackendChoice, type BackendInfo } from '../backends/backend.ts';
import { chooseBackend } from '../backends/choose.ts';
import type { ComputeHost } from '../base/host.ts';
import { type Compute, precisionNote } from '../engine/compute.ts';
import { refuseIdle, wholeNumber } from './options.ts';
import { log } from './status.ts';

export interface BackendOptions {
  readonly backend: BackendChoice;
  readonly threads?: number;
}

/** Training `fallsBack` on wasm if its GPU fails, and so has a use for threads with any back end. */
export function addBackendOptions(command: Command, { fallsBack = false } = {}): Command {
  const backend = new Option('--backend <name>', 'auto takes a hardware GPU, otherwise wasm');
  return command
    .addOption(backend.choices(BACKEND_CHOICES).default('auto'))
    .option('--threads <n>', 'threads for wasm (default: one a core)', wholeNumber(1, 64))
    .hook('preAction', () => {
      const { backend, threads } = command.opts<BackendOptions>();
      refuseIdle('--threads', threads && backend === 'webgpu' && !fallsBack, 'with --backend webgpu');
    });
}

/** Chooses the back end, and says which it is, now and if it changes. */
export async function openBackend(
  choice: BackendChoice,
  host: ComputeHost,
  compute?: Compute,
): Promise<Backend> {
  const backend = await chooseBackend(choice, host, (info) => logBackend(info, compute));
  logBackend(backend.info, compute);
  return backend;
}

export async function withBackend<T>(
  choice: BackendChoice,
  host: ComputeHost,
  work: (backend: Backend) => Promise<T>,
): Promise<T> {
  const backend = await openBackend(choice, host);
  return work(backend).finally(() => backend.dispose());
}

export function logBackend(info: BackendInfo, compute?: Compute): void {
  log(`Back end: ${info.kind} (${info.device}). ${info.reason}`);
  const note = compute && precisionNote(compute, info);
  if (note) log(note);
}
