// Every edit of the project, be it of the graph or of a setting, passes through here, so that it can be undone.
import { create } from 'zustand';
import { UserError } from '../../base/errors.ts';
import { MAX_NESTING } from '../../network/flatten.ts';
import { MAX_LAYERS } from '../../network/graph.ts';
import type { Project } from '../../train/project.ts';
import type { RunRecord } from '../../worker/runs/record.ts';
import { type Change, changesBetween, overlap, withChanges } from '../project/changes.ts';
import { useProject } from '../project/store.ts';
import { isActive, makeCurrent, useRun } from '../run/store.ts';
import { showProblem } from '../shell/notices.ts';
import { unrolledSize } from './model/blocks.ts';
import type { Edited } from './model/edits.ts';
import { lineageAfter, newLineage } from './model/lineage.ts';
import { graphOf, ownersOf, type Parts } from './model/parts.ts';
import { level, reveal, useEditor } from './store.ts';

const MAX_STEPS = 200;

/** Holds only what the edit replaced, so that undoing it leaves alone the files that were dropped since. */
interface Step {
  readonly changes: readonly Change[];
  /** The current run, if the edit came with another. */
  readonly current?: { readonly id?: string };
  readonly scope?: string;
  readonly ids: readonly string[];
}

export const useHistory = create<{ past: readonly Step[]; future: readonly Step[] }>(() => ({
  past: [],
  future: [],
}));

let writing = false;

// What a drop sets is no edit, and Undo must not put older values in its place.
useProject.subscribe((now, before) => {
  if (writing) return;
  const dropped = changesBetween(before, now);
  const stands = (change: Change): boolean => !dropped.some((other) => overlap(change, other));
  const left = (steps: readonly Step[]): Step[] =>
    steps
      .map((step) => ({ ...step, changes: step.changes.filter(stands) }))
      .filter(({ changes }) => changes.length > 0);
  // A graph with other inputs belongs with other data than all the steps before it.
  if (dropped.some(({ path }) => path[0] === 'graph')) useHistory.setState({ past: [], future: [] });
  else useHistory.setState(({ past, future }) => ({ past: left(past), future: left(future) }));
});

/** Throws a `UserError` if the edit is refused. */
export function edit(change: (parts: Parts) => Parts | Edited): void {
  const before = level().parts;
  const result = change(before);
  const { parts, ids } = 'parts' in result ? result : { parts: result, ids: undefined };
  const size = unrolledSize(parts);
  if (size > MAX_LAYERS)
    throw new UserError(
      `A graph may have at most ${MAX_LAYERS} layers, copies included, and this would have ${size}.`,
    );
  const nested = parts.filter(({ type }) => type === 'graph');
  if (nested.some(({ id }) => ownersOf(nested, id).length >= MAX_NESTING))
    throw new UserError(`Graphs may be nested at most ${MAX_NESTING} deep.`);
  commit({ graph: graphOf(parts), lineage: lineageAfter(useProject.getState(), before, parts) });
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

/**
 * One step. A graph that comes without a lineage is another network: none of its layers has weights yet. The `run`
 * that the values are from becomes the current one with them.
 */
export function commit(values: Partial<Project>, run?: RunRecord): void {
  if (isActive(useRun.getState()))
    throw new UserError('The graph and the settings are locked during a run. Stop the run first.');
  replace(values, run);
}

/** With no regard to the lock: for what no run depends on, and a model that is still being read when Train is pressed. */
export function replace(values: Partial<Project>, run?: RunRecord): void {
  const project = useProject.getState();
  const lineage = values.graph && !('lineage' in values) && { lineage: newLineage(values.graph) };
  const changes = changesBetween(project, { ...project, ...lineage, ...values });
  const step = apply({ changes, current: run && !isActive(useRun.getState()) ? run : undefined });
  if (changes.length > 0)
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
  const { scope, ids, ...step } = history[from].at(-1)!;
  useHistory.setState({ [from]: history[from].slice(0, -1), [to]: [...history[to], apply(step)] });
  useEditor.setState({ scope, ids });
}

/** Gives the step that leads back. */
function apply({ changes, current }: Pick<Step, 'changes' | 'current'>): Step {
  const { record, runs } = useRun.getState();
  const before = useProject.getState();
  const after = withChanges(before, changes);
  const { scope, ids } = useEditor.getState();
  writing = true;
  useProject.setState(after, true);
  writing = false;
  useEditor.setState({ inlet: undefined });
  if (current) makeCurrent(runs.find(({ id }) => id === current.id));
  return { changes: changesBetween(after, before), current: current && { id: record?.id }, scope, ids };
}
