// What a project's network asks of its data, as far as that can be told before the data is read.
import { MAX_TOKENS } from '../backends/time-ops.ts';
import { UserError } from '../base/errors.ts';
import { altersSound, isAugmenting } from '../data/augment/options.ts';
import { MAX_SEGMENT_FRAMES } from '../data/buffer/planner.ts';
import type { DatasetOptions } from '../data/dataset.ts';
import { analyse, type ResolvedLayer, sinksOf } from '../network/analyse.ts';
import type { Graph } from '../network/graph.ts';
import { streamsReadBy } from '../inference/model.ts';
import { describeCriterion } from './criterion.ts';
import type { Project } from './project.ts';

/** What a run's loss and accuracy are counted by. */
export type Unit = 'frames' | 'utterances' | 'tokens';

/** Any will do: no frame rate depends on a width. */
const SOME_WIDTH = 40;

export function needsOf(
  project: Project,
): Pick<DatasetOptions, 'lattices' | 'limits' | 'detects' | 'altersSound' | 'renewable'> {
  const { graph, augmentation, criterion } = project;
  const { lattices } = describeCriterion(criterion);
  const layers = outline(graph);
  const scorer = criterionIn(layers);
  const spells = scorer?.definition.criterion?.targets === 'tokens';
  return {
    lattices,
    limits: spells
      ? { stride: scorer.span.stride, tokens: MAX_TOKENS, frames: MAX_SEGMENT_FRAMES }
      : undefined,
    detects: !spells && (augmentation.negatives > 0 || layers.some(({ layer }) => layer.type === 'margin')),
    altersSound: altersSound(augmentation),
    renewable: !lattices && layers.some(followsClasses),
  };
}

/** Refuses a network, labels and augmentation that do not go together. */
export function requireFit({ graph, frontEnd, augmentation, criterion }: Project): void {
  const spells = unitOf(graph) === 'tokens';
  if (frontEnd.text && !spells) {
    throw new UserError(
      'The labels are transcripts, and this network needs a label for each frame. Use the preset "recogniser". ' +
        'Its alignments can then label the frames for any other.',
    );
  }
  if (spells && !frontEnd.text)
    throw new UserError(
      'CTC learns from text. Use the preset "recogniser", or give “Transcripts” a setting.',
    );
  if (spells && augmentation.negatives > 0)
    throw new UserError('“Negatives” are for keywords. Set them to 0.');
  if (spells && augmentation.trim > 0)
    throw new UserError('“Trim” would cut off words that the text has. Set it to 0.');
  if (describeCriterion(criterion).lattices && isAugmenting(augmentation))
    throw new UserError('Lattices fit only the speech that they were made from. Turn off “Augmentation”.');
}

export function unitOf(graph: Graph): Unit {
  const scorer = criterionIn(outline(graph));
  if (scorer?.definition.criterion?.targets === 'tokens') return 'tokens';
  return scorer?.span.stride === Infinity ? 'utterances' : 'frames';
}

/** Whether its columns stand for the classes. */
export function followsClasses({ layer }: ResolvedLayer): boolean {
  return layer.options.width === 'classes';
}

const outlines = new WeakMap<Graph, ResolvedLayer[]>();

/** Its layers, as far as they resolve without the data. */
function outline(graph: Graph): ResolvedLayer[] {
  const streams = streamsReadBy(graph).map((name) => ({ name, width: SOME_WIDTH }));
  if (!outlines.has(graph)) outlines.set(graph, [...analyse(graph, { streams, classes: 1 }).layers.values()]);
  return outlines.get(graph)!;
}

function criterionIn(layers: readonly ResolvedLayer[]): ResolvedLayer | undefined {
  const [sink] = sinksOf(layers.map(({ layer }) => layer));
  return layers.find(({ layer }) => layer === sink);
}
