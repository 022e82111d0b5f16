// Keeps the worker's dataset in step with the project: recognises new files, then checks the data.
import { create } from 'zustand';
import { messageOf, UserError } from '../../base/errors.ts';
import type { DataProgress } from '../../data/check/report.ts';
import { usesLattices } from '../../train/sequence/criterion.ts';
import type { CheckResult } from '../../worker/data/desk.ts';
import { pathOf, useIntake } from '../data/intake.ts';
import { whyIgnored } from '../data/roles.ts';
import { useReach } from '../data/sources.ts';
import { useProject } from '../project/store.ts';
import { useOpenedModel, withOrigin } from '../run/origin.ts';
import { isActive, useRun } from '../run/store.ts';
import { callWorker, followWorker } from '../worker-client.ts';
import { obstacle } from './obstacles.ts';

type Status =
  | { readonly kind: 'busy'; readonly progress: DataProgress }
  /** For something that only the user can give. */
  | { readonly kind: 'waiting'; readonly message: string }
  | { readonly kind: 'failed'; readonly message: string }
  | { readonly kind: 'cancelled' | 'done' };

interface Check {
  readonly status: Status;
  /** While a changed setting is checked, that of the setting before, so that the page holds still. */
  readonly result?: CheckResult;
}

const busy = (task: string): Status => ({ kind: 'busy', progress: { task, fraction: 0 } });

export const useCheck = create<Check>(() => ({ status: busy('Opening the data') }));

/** The widths that the graph is checked against: the data's, or while there is none a recipe's or model's. */
export function useShape(): CheckResult['shape'] {
  const stated = useIntake(({ recipe }) => recipe?.reading?.shape);
  const model = useOpenedModel();
  return useCheck(({ result }) => result?.shape) ?? stated ?? model?.shape;
}

/** Stands for the job whose outcome is wanted. */
let latest: symbol | undefined;

export function watchData(): void {
  let seen: string | undefined;
  let lattices = wantsLattices();
  const look = (): void => {
    // Files have other roles in sequence training.
    if (lattices !== wantsLattices() && useIntake.getState().sources.length > 0)
      useIntake.setState({ stale: true });
    lattices = wantsLattices();
    const { data, frontEnd, start } = withOrigin();
    const { sources, answers, stale, recipe } = useIntake.getState();
    const { open, listing } = useReach.getState();
    const now = JSON.stringify([
      data,
      frontEnd,
      start,
      recipe?.path,
      sources.length,
      answers,
      stale,
      lattices,
      open.size,
      listing > 0,
    ]);
    if (now !== seen) void startCheck();
    seen = now;
  };
  // One action may change several stores, and only the state after all of them is sound.
  for (const store of [useProject, useIntake, useReach]) store.subscribe(() => queueMicrotask(look));
  // The current run may descend from a model that asks for its own classes.
  useRun.subscribe((run) => isActive(run) || queueMicrotask(look));
  look();
}

function wantsLattices(): boolean {
  return usesLattices(useProject.getState().criterion);
}

export async function startCheck(): Promise<void> {
  const job = (latest = Symbol());
  const publish = (check: Partial<Check>): void => {
    if (job === latest) useCheck.setState(check);
  };
  const show = (progress: DataProgress): void => publish({ status: { kind: 'busy', progress } });

  if (useReach.getState().listing > 0)
    return publish({ status: busy('Listing the files'), result: undefined });
  const message = obstacle();
  if (message) return publish({ status: { kind: 'waiting', message }, result: undefined });
  const { sources, answers, stale, recipe } = useIntake.getState();
  try {
    if (stale) {
      publish({ status: busy('Looking at the files'), result: undefined });
      const recognised = await followWorker(show, (studio, onProgress) =>
        studio.data.recognise(sources.map(pathOf), answers, recipe?.path, wantsLattices(), onProgress),
      );
      const { applyRecognised } = await import('../data/opening.ts');
      // This starts the next job, which is the check.
      if (job === latest) applyRecognised(recognised);
    } else {
      publish({ status: busy('Checking the data') });
      const result = await followWorker(show, (studio, onProgress) =>
        studio.data.check(withOrigin(), onProgress),
      );
      publish({ status: { kind: 'done' }, result });
    }
  } catch (error) {
    publish({
      status: { kind: 'failed', message: [messageOf(error), ...whyIgnored()].join('\n') },
      result: undefined,
    });
  }
}

export function cancelCheck(): void {
  if (useCheck.getState().status.kind !== 'busy') return;
  latest = undefined;
  useCheck.setState({ status: { kind: 'cancelled' }, result: undefined });
  void callWorker((studio) => studio.data.cancel());
}

/** Waits for the check, and throws what stands in the way of training. False if the user cancels it. */
export async function dataChecked(): Promise<boolean> {
  if (['cancelled', 'failed'].includes(useCheck.getState().status.kind)) void startCheck();
  while (useCheck.getState().status.kind === 'busy') await nextChange();
  const { status, result } = useCheck.getState();
  if ('message' in status) throw new UserError(status.message);
  if (result?.refusal) throw new UserError(result.refusal);
  return status.kind === 'done';
}

function nextChange(): Promise<void> {
  return new Promise((resolve) => {
    const stop = useCheck.subscribe(() => {
      stop();
      resolve();
    });
  });
}
