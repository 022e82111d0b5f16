import { get, set } from 'idb-keyval';
import { create } from 'zustand';
import { BACKEND_CHOICES, type BackendChoice, type BackendInfo } from '../../backends/backend.ts';
import { messageOf } from '../../base/errors.ts';
import { clearProblem } from '../shell/notices.ts';
import { callWorker } from '../worker-client.ts';

/** The choice belongs to the machine, so it is no part of the project. */
const KEY = 'nerv-studio/backend';

interface BackendState {
  readonly choice: BackendChoice;
  readonly info?: BackendInfo;
  /** Why the choice cannot be had. */
  readonly problem?: string;
}

export const useBackend = create<BackendState>(() => ({ choice: 'auto' }));

export async function restoreBackendChoice(): Promise<void> {
  // Storage that fails is reported once, for the project.
  const stored: unknown = await get(KEY).catch(() => undefined);
  useBackend.setState({ choice: BACKEND_CHOICES.find((choice) => choice === stored) ?? 'auto' });
}

export function switchBackend(choice: BackendChoice): void {
  clearProblem();
  useBackend.setState({ choice }, true);
  set(KEY, choice).catch(() => {});
  void prepareBackend();
}

export async function prepareBackend(): Promise<void> {
  const { choice } = useBackend.getState();
  const outcome = await callWorker((studio) => studio.runs.prepareBackend(choice)).then(
    (info) => ({ info }),
    (error: unknown) => ({ problem: messageOf(error) }),
  );
  if (choice === useBackend.getState().choice) useBackend.setState({ choice, ...outcome }, true);
}
