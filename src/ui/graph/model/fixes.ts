// Plain remedies for faults. A few edits are tried, and one is offered only if the graph is the better for it.
import type { Analysis } from '../../../network/analyse.ts';
import type { DataShape, GraphFault } from '../../../network/definition.ts';
import { LAYERS } from '../../../network/layers/index.ts';
import { analyseShown } from './analysis.ts';
import { copyFinder } from './blocks.ts';
import { add, connect, remove, type Site, withOptions } from './edits.ts';
import {
  downstream,
  graphOf,
  hasOutput,
  type Part,
  partNamed,
  type Parts,
  type Port,
  portNames,
  sizedBefore,
  upstream,
} from './parts.ts';

interface Fix {
  readonly label: string;
  readonly parts: Parts;
}

/** Each try costs an analysis of the whole graph. */
const MAX_TRIES = 4;

export function fixFor(fault: GraphFault, parts: Parts, shape: DataShape): Fix | undefined {
  const hasFault = ({ faults }: Analysis): boolean => faults.some(({ message }) => message === fault.message);
  const before = analyseShown(graphOf(parts), shape);
  if (!hasFault(before)) return undefined;
  for (const fix of candidates(partNamed(parts, fault.layer), parts, before, shape)) {
    const after = analyseShown(graphOf(fix.parts), shape);
    if (!hasFault(after) && harm(fix.parts, after) < harm(parts, before)) return fix;
  }
  return undefined;
}

/** A fault hides those after it, so the layers that could not be checked count too. */
function harm(parts: Parts, { faults, layers }: Analysis): number {
  return faults.length + parts.filter(({ id, type }) => type !== 'graph' && !layers.has(id)).length;
}

/** Those that add come before the one that takes away. `part` is the layer at fault, if one is. */
function* candidates(
  part: Part | undefined,
  parts: Parts,
  analysis: Analysis,
  shape: DataShape,
): Generator<Fix> {
  const ends = looseEnds(parts);
  if (part) yield* joins(part, parts, ends);
  if (!part || ends.includes(part)) yield* criteria(part, parts, ends);
  if (!part) return;
  if (part.type === 'features') {
    const stream = shape.streams[0].name;
    yield { label: `Read "${stream}"`, parts: withOptions(parts, part.id, { ...part.options, stream }) };
  }
  yield* rates(part, parts, analysis);
  yield* widths(part, parts, analysis);
  if (ends.includes(part)) yield* removal(part, parts);
}

/** The list is mostly in the signals' order, so the likeliest ends to join are those nearest in it. */
function* joins(part: Part, parts: Parts, ends: Parts): Generator<Fix> {
  const takesLabels = ({ layer, index }: Port): boolean =>
    index === 1 && partNamed(parts, layer)!.type === 'softmaxCe';
  const own = openPorts([part]);
  const [labelsPort] = own.filter(takesLabels);
  if (labelsPort) {
    const labelled = withLabels(parts, part.owner);
    const labels = labelled.find(({ type }) => type === 'labels')!;
    yield { label: 'Connect the labels', parts: connect(labelled, labels.id, [labelsPort]) };
  }

  const later = downstream(parts, [part.id]);
  const earlier = upstream(parts, [part.id]);
  const onward = ends.includes(part) ? openPorts(parts).filter(({ layer }) => !earlier.has(layer)) : [];
  const links = [
    ...ends.filter(({ id }) => !later.has(id)).flatMap((end) => own.map((port) => ({ end, port }))),
    ...onward.map((port) => ({ end: part, port })),
  ].filter(({ end, port }) => (end.type === 'labels') === takesLabels(port));
  const places = new Map(parts.map(({ id }, place) => [id, place]));
  const distance = ({ end, port }: (typeof links)[number]): number =>
    (places.get(port.layer)! - places.get(end.id)! + parts.length) % parts.length;
  for (const { end, port } of links.sort((a, b) => distance(a) - distance(b)).slice(0, MAX_TRIES))
    yield { label: `Connect ${end.id} to ${port.layer}`, parts: connect(parts, end.id, [port]) };
}

/** For a graph that has none, or a loose end that gives a score for each class. */
function* criteria(part: Part | undefined, parts: Parts, ends: Parts): Generator<Fix> {
  const givesScores = ({ id }: Part): boolean => sizedBefore(parts, id)?.options.width === 'classes';
  const signals = ends.filter(({ type }) => type !== 'labels');
  const scored = signals.filter((end) => givesScores(end) && (end === part || !parts.some(isSink)));
  const end = scored.at(-1) ?? (parts.some(isSink) ? undefined : signals.at(-1));
  if (!end) return;
  const site = { source: end.id, owner: end.owner };
  const labelled = withLabels(parts, end.owner);
  if (scored.length === 0 && end.type !== 'affine') {
    const { parts: grown, ids } = add(labelled, 'affine', site, { width: 'classes' });
    const headed = add(grown, 'softmaxCe', { ...site, source: ids[0] });
    yield { label: `Add an output layer after ${end.id}`, parts: headed.parts };
  }
  const grown = add(labelled, 'softmaxCe', site);
  yield { label: `Add a ${LAYERS.softmaxCe.title} after ${end.id}`, parts: grown.parts };
}

function* widths(part: Part, parts: Parts, { layers }: Analysis): Generator<Fix> {
  const { id, type, inputs } = part;
  const given = inputs.map((input) => layers.get(input)?.width);
  if (layers.has(id) || given.includes(undefined)) return;
  // A criterion's values follow its targets; elsewhere the later ports follow the first.
  for (const port of hasOutput(part) ? [...inputs.keys()].toReversed() : [0]) {
    const width = LAYERS[type].criterion?.softmax ? 'classes' : given.find((each) => each !== given[port]);
    const sized = sizedBefore(parts, inputs[port]);
    if (!width || !sized) continue;
    const resized = withOptions(parts, sized.id, { ...sized.options, width });
    yield { label: `Set the width of ${sized.id} to ${width}`, parts: resized };
  }
}

/** Labels are pooled to the rate of their scores. Elsewhere the lower rate is raised. */
function* rates({ id, type, inputs, owner }: Part, parts: Parts, { layers }: Analysis): Generator<Fix> {
  const strides = inputs.map(copyFinder(parts, owner)).map((input) => layers.get(input)?.span.stride ?? NaN);
  const [finest, coarsest] = [Math.min(...strides), Math.max(...strides)];
  if (!(finest < coarsest)) return;
  const siteAt = (index: number): Site => ({ owner, source: inputs[index], readers: [{ layer: id, index }] });
  if (type === 'softmaxCe' && strides[1] === finest) {
    const window = coarsest === Infinity ? 'utterance' : coarsest / finest;
    yield { label: 'Pool the labels', parts: add(parts, 'pooling', siteAt(1), { window }).parts };
  }
  const site = siteAt(strides.indexOf(coarsest));
  yield {
    label: `Add Upsampling after ${site.source}`,
    parts: add(parts, 'upsample', site, { stride: finest }).parts,
  };
}

/** Of a loose end with all that feeds only it, if the network is whole without them. */
function* removal(end: Part, parts: Parts): Generator<Fix> {
  const feeding = upstream(parts, [end.id]);
  const others = parts.filter(({ id }) => !feeding.has(id));
  const needed = upstream(
    parts,
    others.map(({ id }) => id),
  );
  const branch = [...feeding].filter((id) => !needed.has(id));
  const left = remove(parts, branch);
  if (!left.some(isSink) || openPorts(left).length > 0) return;
  const what = branch.length > 1 ? `the ${branch.length} layers that end in ${end.id}` : end.id;
  yield { label: `Remove ${what}`, parts: left };
}

function looseEnds(parts: Parts): Parts {
  const read = new Set(parts.flatMap(({ inputs }) => inputs));
  return parts.filter((part) => hasOutput(part) && !read.has(part.id));
}

function openPorts(parts: Parts): Port[] {
  return parts.flatMap((part) =>
    portNames(part).flatMap((_, index) => (part.inputs[index] ? [] : { layer: part.id, index })),
  );
}

function isSink(part: Part): boolean {
  return part.type !== 'graph' && !hasOutput(part);
}

function withLabels(parts: Parts, owner?: string): Parts {
  return parts.some(({ type }) => type === 'labels') ? parts : add(parts, 'labels', { owner }).parts;
}
