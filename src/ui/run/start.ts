// What a press of Train starts from: afresh, or on from the current run; and which layers then keep their weights.
import { groupBy } from '../../base/lists.ts';
import { analyse, parametersOf, type ResolvedLayer } from '../../network/analyse.ts';
import { type DataShape, faultIn, type GraphFault } from '../../network/definition.ts';
import { copiesIn } from '../../network/repeat.ts';
import { describeCriterion } from '../../train/criterion.ts';
import { parseProject, type Project } from '../../train/project.ts';
import type { RunRecord } from '../../worker/runs/record.ts';
import type { Inheritance } from '../../worker/runs/service.ts';
import { namesIn } from '../graph/model/lineage.ts';
import { optionsOf, partsOf } from '../graph/model/parts.ts';
import { same } from '../project/changes.ts';
import { trainingSettingsOf } from '../project/training-settings.ts';
import { hasOutputOf, type Sources, sourcesInFiles, sourcesInRun, unchangedSince } from './inheritance.ts';
import { openedModel, withOrigin } from './origin.ts';
import type { Runs } from './store.ts';

/** What is known of the data. */
export interface DataFacts {
  readonly shape?: DataShape;
  /** Present once it has passed its check. */
  readonly identity?: number;
  /** The ids that a recipe's files lack. */
  readonly missing?: readonly string[];
}

export type Fate = 'kept' | 'part' | 'fresh';

export interface Start {
  /** What the press does, in a few words. */
  readonly words: string;
  /** The same at length. */
  readonly help: string;
  readonly goesOn: boolean;
  /** Whether any layer has weights in the current run. */
  readonly mayGoOn: boolean;
  /** Whether there is a current run, or start files. */
  readonly hasWeights?: boolean;
  /** The run whose weights are taken. */
  readonly source?: RunRecord;
  readonly sources: Sources;
  /** Of each layer that has trained parameters, together with the copies that a repeat makes of it. */
  readonly fates: ReadonlyMap<string, Fate>;
  readonly faults: readonly GraphFault[];
}

/** All that the worker needs to begin a run. */
export interface Launch {
  readonly project: Project;
  readonly inheritance?: Inheritance;
  /** The name of the run that it goes on from. */
  readonly from?: string;
}

/** A sweep starts `afresh`, whatever was chosen. */
export function startOf(project: Project, runs: Runs, data: DataFacts, afresh = false): Start {
  const { record, choice } = runs;
  const { shape } = data;
  const waits = record && record.outcome !== 'imported' && data.identity === undefined;
  if (!shape || waits) {
    const words = record ? 'Waits for the data' : 'Starts afresh';
    const nothing = { goesOn: false, mayGoOn: false, sources: new Map(), fates: new Map(), faults: [] };
    return { words, help: 'The data has not passed its check.', ...nothing };
  }

  const layers = [...analyse(project.graph, shape).layers.values()].filter(({ parameters }) =>
    parameters.some(({ role }) => role !== 'constant'),
  );
  const onward: Sources = record ? sourcesInRun(project, record, shape) : new Map();
  const mayGoOn = fateOf(layers, onward) !== 'fresh';
  const chosen = choice && choice.run === record?.id ? choice.goOn : undefined;
  const reason =
    mayGoOn && chosen === undefined ? reasonToBeginAgain(project, record!, data, layers) : undefined;
  const goesOn = !afresh && mayGoOn && (chosen ?? !reason);

  const source = goesOn ? record : openedModel(project, runs);
  const { files } = project.start;
  const inFiles = (): Sources =>
    files.length > 0 ? sourcesInFiles(project, shape, data.missing ?? []) : new Map();
  const sources = goesOn ? onward : source ? sourcesInRun(project, source, shape) : inFiles();
  const copies = copiesIn(project.graph);
  const shown = groupBy(layers, ({ layer }) => copies.get(layer.id) ?? layer.id);
  const fates = new Map(Array.from(shown, ([id, all]) => [id, fateOf(all, sources)]));
  const faults = [...shown]
    .filter(([id, all]) => isFrozen(all[0]) && fates.get(id) !== 'kept')
    .map(([id, all]) => frozenFault(id, record && fateOf(all, onward)));

  const start = {
    goesOn,
    mayGoOn,
    hasWeights: Boolean(record) || files.length > 0,
    source,
    sources,
    fates,
    faults,
  };
  return { ...start, ...inWords(start, files, reason) };
}

function inWords(
  { goesOn, mayGoOn, hasWeights, source, fates }: Omit<Start, 'words' | 'help'>,
  files: readonly string[],
  reason?: string,
): Pick<Start, 'words' | 'help'> {
  const because = reason ? `: ${reason}` : '';
  if (!source && files.length === 0) {
    const words = `Starts afresh${hasWeights && !mayGoOn ? ': no weights fit' : because}`;
    return { words, help: 'Train starts from random weights.' };
  }
  const kept = [...fates.values()].filter((fate) => fate === 'kept').length;
  const name = source?.name ?? 'files';
  return {
    words: goesOn
      ? `Goes on from ${kept < fates.size ? 'part of ' : ''}${name}`
      : `Starts from ${name}${because}`,
    help: `Train takes the weights of ${kept} of ${fates.size} layers from ${source?.name ?? files.join(', ')}, and begins the schedule.`,
  };
}

/** `onward` is what going on from the current run would do with the layer, if there is such a run. */
function frozenFault(layer: string, onward?: Fate): GraphFault {
  const lost = 'Undo the edit that cost it its weights';
  const remedy = onward ? { kept: 'Choose “Go on”', part: lost, fresh: lost }[onward] : 'Train it first';
  return faultIn(layer, `it is frozen, but would start from random weights. ${remedy}, or unfreeze it.`);
}

/** For a `start` that has no faults, on data that has passed its check. */
export function launchOf(document: Project, runs: Runs, data: DataFacts, { source, sources }: Start): Launch {
  const { start, places: _, ...rest } = withOrigin(document, runs);
  const layers = [...analyse(document.graph, data.shape!).layers.values()];
  const parameters = parametersOf(layers);
  const ids = new Map(sources);
  // The normalisation of a layer whose input has changed is made anew from the data, unless a file gave it.
  if (source?.project.start.files.length === 0) {
    const unchanged = unchangedSince(source, document, data.shape!);
    const rewired = parametersOf(layers.filter(({ layer }) => !unchanged.has(layer.id)));
    for (const { id, role } of rewired) if (role === 'constant') ids.delete(id);
  }

  const lacking = start.files.length > 0 && parameters.some(({ id }) => !ids.has(id));
  const files = source || !start.demands ? start.files : [];
  const project = parseProject(
    { ...rest, start: { ...start, files, initialiseMissing: lacking } },
    'The project',
  );
  if (!source) return { project, inheritance: files.length > 0 ? { ids } : undefined };
  const inheritance = {
    run: source.id,
    ids,
    hasOutput: hasOutputOf(source, document),
    foreign: source.foreign,
  };
  return { project, inheritance, from: source.outcome === 'imported' ? undefined : source.name };
}

/**
 * Why Train does not go on unless it is told to. Whoever changes a setting mostly means to compare two runs, and going
 * on would favour the second. Frozen layers and sequence training are of no use without trained weights.
 */
function reasonToBeginAgain(
  project: Project,
  record: RunRecord,
  { identity }: DataFacts,
  layers: readonly ResolvedLayer[],
): string | undefined {
  const then = record.project;
  if (record.outcome === 'imported') return undefined;
  if (record.dataIdentity !== identity) return 'new data';
  if (project.start.files.length > 0 && !same(project.start.files, then.start.files)) return 'new files';
  if (layers.some(isFrozen) || describeCriterion(project.criterion).fineTunes) return undefined;
  if (project.seed !== then.seed) return 'new seed';
  return settingsDiffer(then, project) ? 'new settings' : undefined;
}

/** Those of training, or the options of a layer that both have. Adding, removing, naming and freezing layers are no settings. */
function settingsDiffer(then: Project, now: Project): boolean {
  const training = (project: Project): unknown[] => [trainingSettingsOf(project), project.compute.precision];
  const options = ({ graph }: Project): Map<string, object> =>
    new Map(partsOf(graph).map((part) => [part.id, { ...optionsOf(part), frozen: undefined }]));
  const [before, after] = [options(then), options(now)];
  return (
    !same(training(then), training(now)) ||
    [...namesIn(then, now)].some(([name, was]) => !same(after.get(name), before.get(was)))
  );
}

function fateOf(layers: readonly ResolvedLayer[], sources: Sources): Fate {
  const parameters = parametersOf(layers);
  const kept = parameters.filter(({ id }) => sources.has(id)).length;
  if (kept === 0) return 'fresh';
  return kept === parameters.length ? 'kept' : 'part';
}

function isFrozen({ layer }: ResolvedLayer): boolean {
  return layer.options.frozen === true;
}
