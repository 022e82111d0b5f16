// What the graph still has in common with the current run's, on which the figures are measured.
import type { DataShape } from '../../../network/definition.ts';
import { flatten } from '../../../network/flatten.ts';
import { unroll } from '../../../network/repeat.ts';
import type { Project } from '../../../train/project.ts';
import { useCheck } from '../../check/store.ts';
import { useProject } from '../../project/store.ts';
import { rememberLast } from '../../remember.ts';
import { type Sources, sourcesInRun, unchangedSince } from '../../run/inheritance.ts';
import { useRun } from '../../run/store.ts';

export interface Likeness {
  readonly sources: Sources;
  /** Of the layers that compute what they did in the run, the names there. */
  readonly names: ReadonlyMap<string, string>;
  /** How many the graph has in all. */
  readonly layers: number;
}

/** The record of a run under way is renewed several times a second, so its id stands for it. */
const likenessFor = rememberLast(
  (project: Project, _run?: string, checked?: DataShape): Likeness | undefined => {
    const { record } = useRun.getState();
    const shape = checked ?? record?.shape;
    if (!record || !shape) return undefined;
    return {
      sources: sourcesInRun(project, record, shape),
      names: unchangedSince(record, project, shape),
      layers: flatten(unroll(project.graph)).layers.size,
    };
  },
);

export function likenessNow(): Likeness | undefined {
  return likenessFor(useProject.getState(), useRun.getState().record?.id, useCheck.getState().result?.shape);
}

export function useLikeness(): Likeness | undefined {
  const run = useRun(({ record }) => record?.id);
  const shape = useCheck(({ result }) => result?.shape);
  return likenessFor(useProject(), run, shape);
}
