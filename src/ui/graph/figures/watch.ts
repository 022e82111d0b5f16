// Asks the worker for the statistics that are on show, and for no others.
import { create } from 'zustand';
import { messageOf } from '../../../base/errors.ts';
import type { Sight } from '../../../worker/lens.ts';
import { useBackend } from '../../backend/store.ts';
import { useCheck } from '../../check/store.ts';
import { useProject } from '../../project/store.ts';
import { useRun } from '../../run/store.ts';
import { callWorker } from '../../worker-client.ts';
import { type FigureName, isSignal } from './figures.ts';

/** During a run, each look is followed by a rest this many times as long, so that looks take under 5 % of it. */
const REST_FACTOR = 20;
const LEAST_REST_MS = 1000;

interface Wanted {
  /** On the nodes. */
  readonly figure?: FigureName;
  /** Whether the inspector shows a layer's signals. */
  readonly signals?: boolean;
  /** The id of the parameter that the inspector draws. */
  readonly parameter?: string;
}

export const useWanted = create<Wanted>(() => ({}));
export const useSight = create<Sight>(() => ({}));

/** Gives the function that ends the watch. */
export function watchLayers(): () => void {
  let seen = { wish: JSON.stringify(wishes()), moment: '' };
  let busy = false;
  let rest: ReturnType<typeof setTimeout> | undefined;
  const wake = (): void => {
    rest = undefined;
    void look();
  };
  const look = async (): Promise<void> => {
    if (busy) return;
    const now = { wish: JSON.stringify(wishes()), moment: moment() };
    const resting = rest !== undefined && useRun.getState().phase === 'running';
    const wished = Object.values(wishes()).some(Boolean);
    if (now.wish === seen.wish && (!wished || resting || now.moment === seen.moment)) return;
    [seen, busy] = [now, true];
    const sight = await fetchSight();
    useSight.setState(sight, true);
    busy = false;
    clearTimeout(rest);
    rest = setTimeout(wake, Math.max(LEAST_REST_MS, REST_FACTOR * (sight.milliseconds ?? 0)));
    void look();
  };
  const stops = [useWanted, useRun, useCheck].map((store) => store.subscribe(() => void look()));
  document.addEventListener('visibilitychange', wake);
  return () => {
    stops.forEach((stop) => stop());
    document.removeEventListener('visibilitychange', wake);
  };
}

function wishes(): { figures: boolean; parameter?: string } {
  const { figure, signals = false, parameter } = useWanted.getState();
  return document.hidden ? { figures: false } : { figures: signals || isSignal(figure), parameter };
}

/** Changes whenever the model or the data may have. */
function moment(): string {
  const { record, phase } = useRun.getState();
  return JSON.stringify([record?.id, record?.latest?.step, phase, useCheck.getState().status.kind]);
}

async function fetchSight(): Promise<Sight> {
  const runId = useRun.getState().record?.id;
  const request = {
    ...wishes(),
    runId,
    project: useProject.getState(),
    backend: useBackend.getState().choice,
  };
  return callWorker((studio) => studio.lens.look(request)).catch((error) => ({ problem: messageOf(error) }));
}
