// Asks the worker for the statistics that are on show, and for no others.
import { create } from 'zustand';
import { messageOf } from '../../../base/errors.ts';
import type { Inspection } from '../../../worker/inspector.ts';
import { useBackend } from '../../backend/store.ts';
import { useCheck } from '../../check/store.ts';
import { useProject } from '../../project/store.ts';
import { rememberLast } from '../../remember.ts';
import { withOrigin } from '../../run/origin.ts';
import { useRun } from '../../run/store.ts';
import { callWorker } from '../../worker-client.ts';
import { type FigureName, isSignal } from './figures.ts';
import { type Likeness, likenessNow, useLikeness } from './likeness.ts';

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
export const useInspection = create<Inspection>(() => ({}));

/** By the layers' present names, and only of those that compute what the run's did. */
export function useFigures(): Inspection['figures'] {
  return figuresFor(
    useInspection((inspection) => inspection.figures),
    useLikeness(),
  );
}

const figuresFor = rememberLast(
  (measured: Inspection['figures'], likeness?: Likeness): Inspection['figures'] => {
    if (!measured || !likeness) return undefined;
    // A gradient depends on all that comes after its layer as well.
    const isWhole = likeness.names.size === measured.size && likeness.names.size === likeness.layers;
    const entries = [...likeness.names].map(
      ([name, was]) => [name, { ...measured.get(was), ...(!isWhole && { gradient: undefined }) }] as const,
    );
    return new Map(entries);
  },
);

/** Gives the function that ends the watch. */
export function watchLayers(): () => void {
  let seen = { wanted: JSON.stringify(wantedNow()), moment: '' };
  let busy = false;
  let rest: ReturnType<typeof setTimeout> | undefined;
  const wake = (): void => {
    rest = undefined;
    void look();
  };
  const look = async (): Promise<void> => {
    if (busy) return;
    const now = { wanted: JSON.stringify(wantedNow()), moment: moment() };
    const resting = rest !== undefined && useRun.getState().phase === 'running';
    const isWanted = Object.values(wantedNow()).some(Boolean);
    if (now.wanted === seen.wanted && (!isWanted || resting || now.moment === seen.moment)) return;
    [seen, busy] = [now, true];
    const inspection = await fetchInspection();
    useInspection.setState(inspection, true);
    busy = false;
    clearTimeout(rest);
    rest = setTimeout(wake, Math.max(LEAST_REST_MS, REST_FACTOR * (inspection.milliseconds ?? 0)));
    void look();
  };
  const stops = [useWanted, useRun, useCheck, useProject, useBackend].map((store) =>
    store.subscribe(() => void look()),
  );
  document.addEventListener('visibilitychange', wake);
  return () => {
    stops.forEach((stop) => stop());
    document.removeEventListener('visibilitychange', wake);
  };
}

/** The parameter goes by the id that it has in the run, and is left out if the run has no values for it. */
function wantedNow(): { figures: boolean; parameter?: string } {
  const { figure, signals = false, parameter } = useWanted.getState();
  if (document.hidden) return { figures: false };
  return {
    figures: signals || isSignal(figure),
    parameter: parameter && likenessNow()?.sources.get(parameter),
  };
}

/** Changes whenever the model, the data or the back end may have. */
function moment(): string {
  const { record, phase } = useRun.getState();
  const { status } = useCheck.getState();
  return JSON.stringify([record?.id, record?.latest?.step, phase, status.kind, useBackend.getState().choice]);
}

async function fetchInspection(): Promise<Inspection> {
  const runId = useRun.getState().record?.id;
  const request = { ...wantedNow(), runId, project: withOrigin(), backend: useBackend.getState().choice };
  return callWorker((studio) => studio.inspector.look(request)).catch((error) => ({
    problem: messageOf(error),
  }));
}
