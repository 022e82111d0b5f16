// Every edit of the graph passes through here, so that it can be undone.
import { create } from 'zustand';
import { UserError } from '../../base/errors.ts';
import { MAX_NESTING } from '../../network/flatten.ts';
import { MAX_LAYERS } from '../../network/graph.ts';
import type { Project } from '../../train/project.ts';
import { useProject } from '../project/store.ts';
import { isActive, useRun } from '../run/store.ts';
import { showProblem } from '../shell/notices.ts';
import type { Edited } from './model/edits.ts';
import { graphOf, ownersOf, type Parts } from './model/parts.ts';
import { level, reveal, useEditor } from './store.ts';

const MAX_STEPS = 200;

/** Holds only what the edit replaced, so that undoing it leaves alone the settings that were changed since. */
interface Step {
  readonly values: Partial<Project>;
  readonly scope?: string;
  readonly ids: readonly string[];
}

export const useHistory = create<{ past: readonly Step[]; future: readonly Step[] }>(() => ({
  past: [],
  future: [],
}));

let writing = false;

// A graph that comes from elsewhere, as from a drop, belongs with other data than the steps before it.
useProject.subscribe((now, before) => {
  if (!writing && !same(now.graph, before.graph)) useHistory.setState({ past: [], future: [] });
});

/** Throws a `UserError` if the edit is refused. */
export function edit(change: (parts: Parts) => Parts | Edited): void {
  const result = change(level().parts);
  const { parts, ids } = 'parts' in result ? result : { parts: result, ids: undefined };
  if (parts.length > MAX_LAYERS) throw new UserError(`A graph may have at most ${MAX_LAYERS} layers.`);
  const nested = parts.filter(({ type }) => type === 'graph');
  if (nested.some(({ id }) => ownersOf(nested, id).length >= MAX_NESTING))
    throw new UserError(`Graphs may be nested at most ${MAX_NESTING} deep.`);
  commit({ graph: graphOf(parts) });
  if (ids) reveal(ids);
}

/** Like `edit`, but a refusal is shown. */
export function tryEdit(change: Parameters<typeof edit>[0]): void {
  try {
    edit(change);
  } catch (error) {
    showProblem(error);
  }
}

export function commit(values: Partial<Project>): void {
  if (isActive(useRun.getState()))
    throw new UserError('The graph is locked during a run. Stop the run first.');
  replace(values);
}

/** With no regard to the lock: a recipe or model that is still being read when Train is pressed comes first. */
export function replace(values: Partial<Project>): void {
  const step = swapIn(values);
  if (same(step.values, values)) return;
  useHistory.setState(({ past }) => ({ past: [...past, step].slice(-MAX_STEPS), future: [] }));
}

export function undo(): void {
  travel('past', 'future');
}

export function redo(): void {
  travel('future', 'past');
}

function travel(from: 'past' | 'future', to: 'past' | 'future'): void {
  const history = useHistory.getState();
  const { values, scope, ids } = history[from].at(-1)!;
  useHistory.setState({ [from]: history[from].slice(0, -1), [to]: [...history[to], swapIn(values)] });
  useEditor.setState({ scope, ids });
}

/** Gives the step that leads back. */
function swapIn(values: Partial<Project>): Step {
  const project = useProject.getState();
  const { scope, ids } = useEditor.getState();
  const replaced = Object.keys(values).map((key) => [key, project[key as keyof Project]]);
  writing = true;
  useProject.setState(values);
  writing = false;
  useEditor.setState({ inlet: undefined });
  return { values: Object.fromEntries(replaced), scope, ids };
}

/** A document that has been through its schema again is equal, though its keys may be in another order. */
function same(a: unknown, b: unknown): boolean {
  const sorted = (_: string, value: unknown): unknown =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
  return a === b || JSON.stringify(a, sorted) === JSON.stringify(b, sorted);
}
