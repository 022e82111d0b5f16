// Plain remedies for faults. A few edits are tried, and one is offered only if it does away with the fault.
import { analyse, type Analysis } from '../../../network/analyse.ts';
import type { DataShape, GraphFault } from '../../../network/definition.ts';
import { add, connect, remove, withOptions } from './edits.ts';
import { graphOf, hasOutput, optionsOf, type Part, partNamed, type Parts, readersOf } from './parts.ts';

interface Fix {
  readonly label: string;
  readonly parts: Parts;
}

export function fixFor(fault: GraphFault, parts: Parts, shape: DataShape): Fix | undefined {
  const before = analyse(graphOf(parts), shape);
  const part = partNamed(parts, fault.layer);
  const candidates = part ? layerFixes(part, parts, before, shape) : criterionFixes(parts);
  for (const fix of candidates) {
    const { faults } = analyse(graphOf(fix.parts), shape);
    if (!faults.some(({ message }) => message === fault.message)) return fix;
  }
  return undefined;
}

function* criterionFixes(parts: Parts): Generator<Fix> {
  const end = parts.findLast((part) => part.type !== 'labels' && isLoose(parts, part));
  if (!end) return;
  const grown = add(withLabels(parts), 'softmaxCe', { source: end.id }).parts;
  yield { label: `Add one after ${end.id}`, parts: grown };
}

function* layerFixes(part: Part, parts: Parts, { layers }: Analysis, shape: DataShape): Generator<Fix> {
  const { id, type, inputs, options } = part;
  if (type === 'softmaxCe' && !inputs[1]) {
    const labelled = withLabels(parts, part.owner);
    const labels = labelled.find((each) => each.type === 'labels')!;
    yield { label: 'Connect the labels', parts: connect(labelled, labels.id, [{ layer: id, index: 1 }]) };
  }
  if (type === 'features') {
    const stream = shape.streams[0].name;
    yield { label: `Read "${stream}"`, parts: withOptions(parts, id, { ...options, stream }) };
  }

  const widths = inputs.map((input) => layers.get(input)?.width);
  if (!layers.has(id) && widths.length > 1 && !widths.includes(undefined)) {
    // A criterion's values follow its targets; elsewhere the later ports follow the first.
    const ports = hasOutput(part) ? [...inputs.keys()].toReversed() : [0];
    for (const port of ports) {
      const other = widths.find((width) => width !== widths[port]);
      const sized = sizedBefore(parts, inputs[port]);
      if (!other || !sized) continue;
      const width = type === 'softmaxCe' ? 'classes' : other;
      const resized = withOptions(parts, sized.id, { ...sized.options, width });
      yield { label: `Set the width of ${sized.id} to ${width}`, parts: resized };
    }
  }
  if (isLoose(parts, part) && layers.has(id)) yield { label: `Remove ${id}`, parts: remove(parts, [id]) };
}

/** The nearest layer with a width of its own, at or before `id` in a plain chain. */
function sizedBefore(parts: Parts, id: string): Part | undefined {
  const part = partNamed(parts, id)!;
  if (optionsOf(part)?.width !== undefined) return part;
  return part.inputs.length === 1 ? sizedBefore(parts, part.inputs[0]) : undefined;
}

function isLoose(parts: Parts, part: Part): boolean {
  return hasOutput(part) && readersOf(parts, part.id).length === 0;
}

function withLabels(parts: Parts, owner?: string): Parts {
  return parts.some(({ type }) => type === 'labels') ? parts : add(parts, 'labels', { owner }).parts;
}
