// Moves the splices of a chain to its input where that changes no output, so that it can train on shuffled frames.
import { UserError } from '../base/errors.ts';
import { range, sum } from '../base/lists.ts';
import { type Chain, type Component, widthsOf } from '../formats/chain.ts';
import { tiled } from '../formats/rearrange.ts';
import { MAX_WIDTH } from '../network/definition.ts';
import { MAX_CONTEXT, type splicePicks } from '../network/layers/features.ts';

export type SplicePick = ReturnType<typeof splicePicks>[number];

/** The same function as a chain: columns picked from neighbouring frames, then the other components. */
export interface Hoisted {
  readonly picks: readonly SplicePick[];
  readonly body: Chain;
}

/**
 * Beyond the ends of an utterance, frames are copies of the end frames. nnet1 copies anew at each splice
 * (`copiesEach`), which no single splice can imitate, so its later ones stay where they are. TNet and nnet2 extend the
 * input once.
 */
export function hoist(chain: Chain, copiesEach: boolean): Hoisted {
  chain.forEach((component) => requireWidth(component, 1));
  let hoisted: Hoisted = { picks: picksOf([0], chain[0].inputs), body: [] };
  for (const component of chain) {
    const stays =
      copiesEach && isTemporal(component) && (reaches(hoisted.picks) || hoisted.body.some(isTemporal));
    const { picks, body } = stays ? { picks: undefined, body: [component] } : hoistOne(component, copiesEach);
    if (picks) {
      requireReach(picks, component);
      hoisted = gather(hoisted, picks, component);
      requireReach(hoisted.picks, component);
    }
    hoisted = { ...hoisted, body: [...hoisted.body, ...body] };
  }
  return hoisted;
}

/** Whole frames side by side. */
function picksOf(offsets: readonly number[], width: number): SplicePick[] {
  return offsets.flatMap((offset) => range(width).map((column) => ({ offset, column })));
}

/** A selection, or nothing if it would take all columns as they are. */
export function selection(name: string, inputs: number, columns: readonly number[]): Component[] {
  if (columns.length === inputs && columns.every((column, i) => column === i)) return [];
  return [{ kind: 'select', name, columns, inputs, outputs: columns.length }];
}

/** Where picks lie among whole frames at the given offsets. */
export function columnsOf(picks: readonly SplicePick[], offsets: readonly number[], width: number): number[] {
  return picks.map(({ offset, column }) => offsets.indexOf(offset) * width + column);
}

export function offsetsOf(picks: readonly SplicePick[]): number[] {
  return [...new Set(picks.map(({ offset }) => offset))];
}

function reaches(picks: readonly SplicePick[]): boolean {
  return picks.some(({ offset }) => offset !== 0);
}

function isTemporal(component: Component): boolean {
  if (component.kind === 'parallel') return component.branches.flat().some(isTemporal);
  return component.kind === 'splice' || component.kind === 'lstm';
}

function hoistOne(component: Component, copiesEach: boolean): Partial<Hoisted> & { body: Chain } {
  if (component.kind === 'splice') return { picks: picksOf(component.offsets, component.inputs), body: [] };
  if (component.kind === 'select')
    return { picks: component.columns.map((column) => ({ offset: 0, column })), body: [] };
  if (component.kind !== 'parallel') return { body: [component] };

  const parts = component.branches.map((branch) => hoist(branch, copiesEach));
  const widths = component.branches.map((branch) => widthsOf(branch).inputs);
  const picks = parts.flatMap((part, i) => {
    const first = sum(widths.slice(0, i));
    return part.picks.map(({ offset, column }) => ({ offset, column: first + column }));
  });
  const branches = parts.map(({ picks: { length }, body }): Chain => {
    return body.length > 0
      ? body
      : [{ kind: 'select', name: component.name, columns: range(length), inputs: length, outputs: length }];
  });
  return { picks, body: [{ ...component, branches, inputs: picks.length }] };
}

/** To pick from several frames of the body's output, the body is applied to each of those frames. */
function gather({ picks, body }: Hoisted, wanted: readonly SplicePick[], { name }: Component): Hoisted {
  const moved = ({ offset, column }: SplicePick, by: number): SplicePick => ({ offset: offset + by, column });
  if (body.length === 0)
    return { picks: wanted.map(({ offset, column }) => moved(picks[column], offset)), body };
  const offsets = offsetsOf(wanted);
  const { outputs } = widthsOf(body);
  const widened = offsets.length === 1 ? body : body.map((component) => repeated(component, offsets.length));
  return {
    picks: offsets.flatMap((offset) => picks.map((pick) => moved(pick, offset))),
    body: [...widened, ...selection(name, offsets.length * outputs, columnsOf(wanted, offsets, outputs))],
  };
}

function repeated(component: Component, times: number): Component {
  requireWidth(component, times);
  const copies = <T>(items: readonly T[]): T[] => range(times).flatMap(() => items);
  const wide = { ...component, inputs: times * component.inputs, outputs: times * component.outputs };
  switch (wide.kind) {
    case 'affine':
    case 'rmsNorm':
      return { ...wide, blocks: times * wide.blocks };
    case 'prelu':
      return { ...wide, alpha: tiled(wide.alpha, times), beta: tiled(wide.beta, times) };
    case 'shift':
    case 'scale':
      return { ...wide, values: tiled(wide.values, times) };
    case 'softmax':
    case 'sumGroup':
      return { ...wide, sizes: copies(wide.sizes) };
    case 'select':
      return {
        ...wide,
        columns: range(times).flatMap((i) => wide.columns.map((column) => i * component.inputs + column)),
      };
    case 'parallel':
      return { ...wide, branches: copies(wide.branches) };
    default:
      return wide;
  }
}

function requireReach(picks: readonly SplicePick[], { name }: Component): void {
  const far = picks.find(({ offset }) => Math.abs(offset) > MAX_CONTEXT);
  if (far) throw new UserError(`${name} reaches frame ${far.offset}, and the limit is ±${MAX_CONTEXT}.`);
}

function requireWidth({ name, inputs, outputs }: Component, times: number): void {
  const width = times * Math.max(inputs, outputs);
  if (width > MAX_WIDTH)
    throw new UserError(`${name} needs ${width} columns, and the limit is ${MAX_WIDTH}.`);
}
