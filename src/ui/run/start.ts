// Whether a press of Train starts afresh, or goes on from the current run's weights.
import { analyse, parametersOf, type Parameter } from '../../network/analyse.ts';
import type { DataShape } from '../../network/definition.ts';
import type { Graph } from '../../network/graph.ts';
import type { Project } from '../../train/project.ts';
import type { CheckResult } from '../../worker/data/desk.ts';
import type { Inheritance } from '../../worker/runs/desk.ts';
import type { RunRecord } from '../../worker/runs/record.ts';

export interface Start {
  /** What the press does, in a few words. */
  readonly words: string;
  /** The same at length, with what would change it. */
  readonly help: string;
  readonly inheritance?: Inheritance;
}

export function startOf(project: Project, record?: RunRecord, data?: Omit<CheckResult, 'report'>): Start {
  const { files } = project.start;
  const afresh = (reason?: string): Start => ({
    words: [files.length > 0 ? 'Starts from files' : 'Starts afresh', reason].filter(Boolean).join(': '),
    help: `Train starts from ${files.length > 0 ? `the parameters in ${files.join(', ')}` : 'random weights'}.`,
  });
  if (!record || record.outcome === 'imported') return afresh();
  if (!data?.shape) return { words: 'Waits for the data', help: 'The data has not passed its check.' };
  if (record.project.seed !== project.seed) return afresh('new seed');
  if (record.dataIdentity !== data.identity) return afresh('new data');
  if (String(record.project.start.files) !== String(files)) return afresh();

  const before = new Map(parametersIn(record.project.graph, data.shape).map((old) => [old.id, old]));
  const wanted = parametersIn(project.graph, data.shape);
  const kept = wanted.filter(
    ({ id, rows, cols }) => before.get(id)?.rows === rows && before.get(id)?.cols === cols,
  );
  const [some, all] = [kept, wanted].map((list) => list.filter(({ role }) => role !== 'constant').length);
  if (some === 0) return afresh('no weights fit');
  // Normalisation follows from the data, unless a file gave it. Made anew, it also suits a layer that was rewired.
  const ids = kept.filter(({ role }) => role !== 'constant' || files.length > 0).map(({ id }) => id);
  return {
    words: `Goes on from ${some < all ? 'part of ' : ''}${record.name}`,
    help:
      `Train keeps ${some} of ${all} parameters from ${record.name}, and begins the schedule again. ` +
      'Press Reset to start afresh.',
    inheritance: { runId: record.id, ids },
  };
}

function parametersIn(graph: Graph, shape: DataShape): Parameter[] {
  return parametersOf([...analyse(graph, shape).layers.values()]);
}
