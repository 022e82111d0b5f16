// The quick edits of a stack of hidden layers. They go by the layers' groups, not types.
import { LAYERS, type PlainType } from '../../../network/layers/index.ts';
import { DEFAULT_HIDDEN, stackGraph } from '../../../train/presets.ts';
import { add } from './edits.ts';
import { type Part, partNamed, type Parts, repeatOf, withContents } from './parts.ts';

/** Each is a trained layer, and then its activation and whatever goes with that, such as dropout. */
export function hiddenLayers(all: Parts): Parts[] {
  const inBlocks = new Set(
    withContents(
      all,
      blocksOf(all).map(({ id }) => id),
    ),
  );
  const parts = all.filter((part) => !inBlocks.has(part));
  const activations = parts.filter((part) => groupOf(part) === 'activation');
  const after = new Map(activations.map((part) => [part.inputs[0], part]));
  const chainFrom = (first: Part): Parts => {
    const chain = new Set([first]);
    for (const { id } of chain) if (after.has(id)) chain.add(after.get(id)!);
    return [...chain];
  };
  return parts.filter((part) => groupOf(part) === 'trained' && after.has(part.id)).map(chainFrom);
}

/** The nested graphs that are repeated, or have a layer that looks along time. What lies in them is no stack. */
export function blocksOf(parts: Parts): Part[] {
  const owners = new Set(parts.filter(looksAlongTime).map(({ owner }) => owner));
  return parts.filter((part) => repeatOf(part) > 1 || owners.has(part.id));
}

export function looksAlongTime(part: Part): boolean {
  return groupOf(part) === 'time';
}

/** The layer that gives the first criterion its scores, or a keyword detector's margin. */
export function outputLayer(parts: Parts): Part | undefined {
  const scored =
    parts.find(({ type }) => type === 'margin') ?? parts.find((part) => groupOf(part) === 'criterion');
  const output = partNamed(parts, scored?.inputs[0]);
  return output?.inputs[0] ? output : undefined;
}

/** Puts a copy of the last hidden layer before `output`. */
export function addHiddenLayer(parts: Parts, { id, owner }: Part): Parts {
  const like = hiddenLayers(parts).at(-1) ?? hiddenLayers(stackGraph(DEFAULT_HIDDEN).layers)[0];
  return like.reduce((grown, { type, options }) => {
    const site = { owner, source: partNamed(grown, id)!.inputs[0], readers: [{ layer: id, index: 0 }] };
    return add(grown, type as PlainType, site, options).parts;
  }, parts);
}

function groupOf({ type }: Part): string {
  return LAYERS[type].group;
}
