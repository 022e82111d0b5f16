// Which parameters of a graph have values already, in a run or in the project's start files.
import { analyse, type Parameter, type ResolvedLayer } from '../../network/analyse.ts';
import type { DataShape } from '../../network/definition.ts';
import { TRAINING_OPTIONS } from '../../network/linear.ts';
import type { Project } from '../../train/project.ts';
import type { RunRecord } from '../../worker/runs/record.ts';
import { identitiesOf, type KnownGraph, namesIn } from '../graph/model/lineage.ts';
import { parameterIds } from '../graph/model/names.ts';
import { partNamed, partsOf } from '../graph/model/parts.ts';
import { outputLayer } from '../graph/model/stack.ts';
import { same } from '../project/changes.ts';

/** By a parameter's id, the id that its values have where they come from. */
export type Sources = ReadonlyMap<string, string>;

/** A layer takes what it had in the run, under whatever name, if that still has its shape. */
export function sourcesInRun(project: KnownGraph, run: RunRecord, shape: DataShape): Sources {
  const names = namesIn(run.project, project);
  const { layers } = analyse(run.project.graph, run.shape ?? shape);
  return sourcesOf(project, shape, ({ layer, parameters }) => {
    const before = layers.get(names.get(layer.id)!)?.parameters;
    const fitting = ({ key, rows, cols }: Parameter): string | undefined =>
      before?.find((old) => old.key === key && old.rows === rows && old.cols === cols)?.id;
    // A bias is worth nothing without its weights.
    return fitting(parameters[0]) ? parameters.map(fitting) : [];
  });
}

/** The layers that still compute what they did in the run, as do all before them, with their names there. */
export function unchangedSince(run: RunRecord, project: KnownGraph, shape: DataShape): Map<string, string> {
  const names = namesIn(run.project, project);
  const sources = sourcesInRun(project, run, shape);
  const { layers } = analyse(run.project.graph, run.shape ?? shape);
  const unchanged = new Map<string, string>();
  const computing = ({ shape: { options } }: ResolvedLayer): object[] =>
    Object.entries(options as object).filter(([key]) => !(key in TRAINING_OPTIONS));
  for (const [id, now] of analyse(project.graph, shape).layers) {
    const then = layers.get(names.get(id)!);
    const facts = [
      now.layer.inputs.map((input) => unchanged.get(input)),
      now.parameters.map((one) => sources.get(one.id)),
      computing(now),
    ];
    if (then && same(facts, [then.layer.inputs, then.parameters.map((one) => one.id), computing(then)]))
      unchanged.set(id, then.layer.id);
  }
  return unchanged;
}

/** The files know only ids, so a layer that was added since takes nothing, even under the name of one of theirs. */
export function sourcesInFiles(project: Project, shape: DataShape, missing: readonly string[]): Sources {
  const identities = identitiesOf(project);
  return sourcesOf(project, shape, ({ layer, parameters }) =>
    parameters.map(({ id }) => (identities.get(layer.id)?.added || missing.includes(id) ? undefined : id)),
  );
}

/** Whether the graph still has the run's layer whose columns stand for the classes. */
export function hasOutputOf({ project: then }: RunRecord, project: KnownGraph): boolean {
  const parts = partsOf(then.graph);
  let part = outputLayer(parts);
  while (part && !parameterIds(part).ltp) part = partNamed(parts, part.inputs[0]);
  return [...namesIn(then, project).values()].some((name) => name === part?.id);
}

/** `find` gives the source of each of a layer's parameters. Of layers that are tied, it is asked for the one that the others were tied to. */
function sourcesOf(
  project: KnownGraph,
  shape: DataShape,
  find: (layer: ResolvedLayer) => (string | undefined)[],
): Sources {
  const identities = identitiesOf(project);
  const rankOf = ({ layer }: ResolvedLayer): number => identities.get(layer.id)?.rank ?? 0;
  const layers = [...analyse(project.graph, shape).layers.values()].filter(
    ({ parameters }) => parameters.length > 0,
  );
  const sources = new Map<string, string | undefined>();
  for (const layer of layers.sort((a, b) => rankOf(a) - rankOf(b))) {
    const found = find(layer);
    layer.parameters.forEach(({ id }, i) => sources.has(id) || sources.set(id, found[i]));
  }
  return new Map([...sources].filter((entry): entry is [string, string] => entry[1] !== undefined));
}
