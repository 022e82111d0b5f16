// Blocks, and nested graphs that are repeated. The editor shows one copy, and the analysis knows them all.
import { groupBy, sum } from '../../../base/lists.ts';
import { type BlockName, blockOptions } from '../../../network/blocks.ts';
import type { Layer } from '../../../network/graph.ts';
import { copySuffix } from '../../../network/repeat.ts';
import { connect, type Edited, type Site, withOptions } from './edits.ts';
import { namer, parameterIds } from './names.ts';
import {
  memberFinder,
  optionsOf,
  type Part,
  partNamed,
  type Parts,
  partsOf,
  repeatOf,
  repeatsFinder,
  withContents,
} from './parts.ts';

/** `width` is that of the site's source. */
export function addBlock(parts: Parts, name: BlockName, site: Site, width: number): Edited {
  const { owner, source = '', readers = [] } = site;
  // A block that was renamed or ungrouped has left its layers their names.
  const namesIn = (some: Parts): string[] =>
    some.flatMap((part) => [part.id, ...Object.values(parameterIds(part))]);
  const [taken, nameLike] = [new Set(namesIn(parts)), namer(parts)];
  let block: Parts;
  do {
    const id = nameLike(name);
    block = partsOf({
      layers: [{ id, type: 'graph', inputs: [], options: blockOptions(name, id, { width }) }],
    });
  } while (namesIn(block).some((id) => taken.has(id)));

  const fed = block.map((part) => ({
    ...part,
    owner: part.owner ?? owner,
    inputs: part.inputs.map((input) => input || source),
  }));
  const place = parts.findIndex((part) => part.id === source) + 1 || parts.length;
  return { parts: connect(parts.toSpliced(place, 0, ...fed), fed.at(-1)!.id, readers), ids: [fed[0].id] };
}

/** Gives a part the options that its form has made. The blocks after a layer follow its width. */
export function withSettings(parts: Parts, id: string, options: Layer['options']): Parts {
  const part = partNamed(parts, id)!;
  if (part.type === 'graph') {
    const { repeat = 1 } = options;
    return parts.with(parts.indexOf(part), { ...part, options: repeat === 1 ? {} : { repeat } });
  }
  const factor = outputsOf({ ...part, options }) / outputsOf(part);
  const inBlocks = new Set(factor > 0 && factor !== 1 ? blocksAfter(parts, part).map((each) => each.id) : []);
  return withOptions(parts, id, options).map((each) => {
    const width = inBlocks.has(each.id) && optionsOf(each)?.width;
    if (typeof width !== 'number') return each;
    return { ...each, options: { ...each.options, width: Math.max(1, Math.round(width * factor)) } };
  });
}

/** NaN unless the layer's own options decide it. */
function outputsOf(layer: Layer): number {
  const { width, projection, direction } = optionsOf(layer) ?? {};
  return Number(projection || width) * (direction === 'both' ? 2 : 1);
}

/** All that lies in the nested graphs that add something to the layer's output, and so must be as wide. */
function blocksAfter(parts: Parts, layer: Part): Part[] {
  const memberOf = memberFinder(parts);
  const links = parts.flatMap((part) => part.inputs.map((input) => ({ part, input })));
  const readers = groupBy(links, ({ input }) => input);
  const [reached, blocks] = [new Set([layer.id]), new Set<string>()];
  for (const signal of reached) {
    for (const { part } of readers.get(signal) ?? []) {
      const member = memberOf(part.id, layer.owner);
      if (member === part.id) {
        if (optionsOf(part)?.width === undefined && part.inputs.length === 1) reached.add(member);
      } else if (member !== undefined && part.type === 'combiner' && !blocks.has(member)) {
        blocks.add(member);
        for (const { id } of withContents(parts, [member])) reached.add(id);
      }
    }
  }
  return withContents(parts, [...blocks]);
}

/** With every copy written out, and the nested graph that holds each. */
export function unrolledSize(parts: Parts): number {
  const repeatsAround = repeatsFinder(parts);
  return sum(
    parts.map((part) =>
      repeatsAround(part.id).reduce(
        (copies, graph) => copies * repeatOf(graph),
        repeatOf(part) > 1 ? 1 + repeatOf(part) : 1,
      ),
    ),
  );
}

/** The function gives the copy of a layer whose output is seen in the first copy of `scope`: the last of any other repeat. */
export function copyFinder(parts: Parts, scope?: string): (id: string) => string {
  const repeatsAround = repeatsFinder(parts);
  const open = new Set([scope, ...(scope ? repeatsAround(scope) : []).map(({ id }) => id)]);
  return (id) =>
    repeatsAround(id).reduce(
      (name, graph, i) => (open.has(graph.id) ? name : name + copySuffix(i + 1, repeatOf(graph))),
      id,
    );
}
