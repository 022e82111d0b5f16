// Keeps the worker's dataset in step with the project: recognises new files, then checks the data.
import { create } from 'zustand';
import { messageOf, UserError } from '../../base/errors.ts';
import type { DataProgress } from '../../data/check/report.ts';
import { isOpen } from '../../data/plan/plan.ts';
import { describeCriterion } from '../../train/criterion.ts';
import type { Checked, CheckResult, DropSettings } from '../../worker/data/service.ts';
import { isDropped, pathOf, useIntake } from '../data/intake.ts';
import { rereadSources, useAccess } from '../data/access.ts';
import { blankProject, suggestion, taskOfNetwork, useJob } from '../project/job.ts';
import { useProject } from '../project/store.ts';
import { useOpenedModel, withOrigin } from '../run/origin.ts';
import { isActive, useRun } from '../run/store.ts';
import { callWorker, followWorker } from '../worker-client.ts';
import { awaitsAnswer, obstacle, whyIgnored } from './obstacles.ts';

type Status =
  | { readonly kind: 'busy'; readonly progress: DataProgress }
  /** For something that only the user can give. */
  | { readonly kind: 'waiting'; readonly message: string }
  | { readonly kind: 'failed'; readonly message: string }
  | { readonly kind: 'cancelled' | 'done' };

interface Check extends Pick<Checked, 'decisions' | 'tables'> {
  readonly status: Status;
  /** While a changed setting is checked, that of the setting before, so that the page holds still. */
  readonly result?: CheckResult;
}

const NO_PLAN = { decisions: [], tables: [] };
const busy = (task: string): Status => ({ kind: 'busy', progress: { task, fraction: 0 } });

export const useCheck = create<Check>(() => ({ status: busy('Opening the data'), ...NO_PLAN }));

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
  let roles = JSON.stringify(roleSettings());
  let wasRecogniser = isRecogniser();
  const look = (): void => {
    const before = roles;
    roles = JSON.stringify(roleSettings());
    // A recogniser reads the labels as text, and any other network does not.
    const readsOtherwise =
      wasRecogniser !== isRecogniser() &&
      wasRecogniser === (useIntake.getState().drop?.task === 'transcripts');
    wasRecogniser = isRecogniser();
    if ((roles !== before || readsOtherwise) && useIntake.getState().sources.length > 0)
      useIntake.setState({ stale: true });
    const { data, frontEnd, start } = withOrigin();
    const { sources, answers, stale, recipe } = useIntake.getState();
    const { open, listing } = useAccess.getState();
    const now = JSON.stringify([
      data,
      frontEnd,
      start,
      recipe?.path,
      sources.length,
      answers,
      stale,
      roles,
      open.size,
      listing > 0,
    ]);
    if (now !== seen) void startCheck();
    seen = now;
  };
  // One action may change several stores, and only the state after all of them is sound.
  for (const store of [useProject, useIntake, useAccess]) store.subscribe(() => queueMicrotask(look));
  // The figures of other files must not stand in for those that are being checked.
  useProject.subscribe(({ data: { files } }, { data: before }) => {
    if (files[0]?.path !== before.files[0]?.path) useCheck.setState({ result: undefined });
  });
  // The current run may descend from a model that asks for its own classes.
  useRun.subscribe((run) => isActive(run) || queueMicrotask(look));
  look();
}

/** What the roles of files depend on, beside the files and the answers. */
function roleSettings(): DropSettings {
  const { criterion, frontEnd } = useProject.getState();
  return {
    lattices: describeCriterion(criterion).lattices,
    frontEnd: { columns: frontEnd.columns },
    model: startingModel(),
  };
}

/** The labels choose the task, unless the network is the user's own. */
function jobSettings(): DropSettings {
  const task = suggestion() ? undefined : taskOfNetwork(useProject.getState());
  return { task, demo: blankProject(useJob.getState().picked).data.files };
}

function isRecogniser(): boolean {
  return taskOfNetwork(useProject.getState()) === 'transcripts';
}

function startingModel(): DropSettings['model'] {
  const { record, widths = {} } = withOrigin().start.demands ?? {};
  return record && { frontEnd: record, streams: Object.keys(widths).map((name) => ({ name })) };
}

async function startCheck(): Promise<void> {
  const job = (latest = Symbol());
  const publish = (check: Partial<Check>): void => {
    if (job === latest) useCheck.setState(check);
  };
  const show = (progress: DataProgress): void => publish({ status: { kind: 'busy', progress } });

  if (useAccess.getState().listing > 0)
    return publish({ status: busy('Listing the files'), result: undefined });
  const message = obstacle();
  if (message) return publish({ status: { kind: 'waiting', message }, result: undefined, ...NO_PLAN });
  const { sources, answers, stale, recipe, recorded } = useIntake.getState();
  try {
    if (stale) {
      publish({ status: busy('Looking at the files'), result: undefined });
      const recognised = await followWorker(show, (studio, onProgress) =>
        studio.data.recognise(
          sources.filter(isDropped).map(pathOf),
          recipe?.path,
          { ...roleSettings(), ...jobSettings(), answers, recorded },
          onProgress,
        ),
      );
      const { applyRecognised } = await import('../data/opening.ts');
      // This starts the next job, which is the check.
      if (job === latest) applyRecognised(recognised);
    } else {
      publish({ status: busy('Checking the data') });
      const { failure, result, ...plan } = await followWorker(show, (studio, onProgress) =>
        studio.data.check(withOrigin(), onProgress),
      );
      const question = plan.decisions.find(isOpen);
      publish(plan);
      if (failure) throw new UserError(failure);
      publish({
        status: question ? { kind: 'waiting', message: awaitsAnswer(question) } : { kind: 'done' },
        result,
      });
    }
  } catch (error) {
    publish({
      status: { kind: 'failed', message: [messageOf(error), ...whyIgnored()].join('\n') },
      result: undefined,
    });
  }
}

/** From the files as they are on disk now. */
export function checkAgain(): Promise<void> {
  return useIntake.getState().sources.length > 0 ? rereadSources() : startCheck();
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
