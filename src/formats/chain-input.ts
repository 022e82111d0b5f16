// The checks that the readers of TNet, nnet1 and nnet2 share.
import { UserError } from '../base/errors.ts';
import { sum } from '../base/lists.ts';
import { firstNotFinite } from '../base/matrix.ts';
import { type Component, MAX_COMPONENTS, type Widths, widthsOf } from './chain.ts';

/** How deep parallel components may nest. */
export const MAX_NESTING = 8;

/** Adds a component that was read, if its data fits its widths and its widths fit the chain. */
export function append(chain: Component[], component: Component): void {
  const { inputs, outputs } = component;
  const made = inputs > 0 && outputs > 0 ? widthsFromData(component) : undefined;
  if (!made) throw malformed(`it cannot have ${outputs} outputs and ${inputs} inputs`);
  if (made.inputs !== inputs || made.outputs !== outputs) {
    const found = `its data is for ${made.outputs} and ${made.inputs}`;
    throw malformed(`it is said to have ${outputs} outputs and ${inputs} inputs, but ${found}`);
  }
  const given = chain.at(-1)?.outputs ?? inputs;
  if (given !== inputs) throw malformed(`it takes ${inputs} inputs, but the one before it gives ${given}`);
  if (chain.length === MAX_COMPONENTS) throw new UserError(`the limit is ${MAX_COMPONENTS} components.`);
  chain.push(component);
}

export function malformed(problem: string): UserError {
  return new UserError(`${problem}. Correct the file, or copy it again.`);
}

function widthsFromData(component: Component): Widths {
  const { inputs } = component;
  const same = (width: number): Widths => ({ inputs: width, outputs: width });
  switch (component.kind) {
    case 'affine': {
      const { blocks, weights, bias } = component;
      requireFinite(weights.data, bias);
      if (bias && bias.length !== weights.cols)
        throw malformed(`its bias has ${bias.length} values, but its matrix has ${weights.cols} rows`);
      return { inputs: blocks * weights.rows, outputs: blocks * weights.cols };
    }
    case 'prelu':
      requireFinite(component.alpha, component.beta);
      return { inputs: component.alpha.length, outputs: component.beta.length === inputs ? inputs : 0 };
    case 'lstm': {
      const { directions } = component;
      requireFinite(...directions.flatMap((each) => Object.values(each).map(({ data }) => data)));
      const odd = directions.find(({ ltp }) => ltp.rows !== inputs);
      return {
        inputs: odd?.ltp.rows ?? inputs,
        outputs: sum(directions.map(({ projection }) => projection.cols)),
      };
    }
    case 'pnorm':
    case 'maxout':
      if (!Number.isInteger(component.size)) throw malformed('its outputs do not divide its inputs');
      return { inputs, outputs: inputs / component.size };
    case 'sumGroup':
      if (component.sizes.some((size) => size < 1)) throw malformed('one of its groups is empty');
      return { inputs: sum(component.sizes), outputs: component.sizes.length };
    case 'shift':
    case 'scale':
      requireFinite(component.values);
      return same(component.values.length);
    case 'softmax':
      if (component.sizes.some((size) => size < 1)) throw malformed('one of its blocks is empty');
      return same(sum(component.sizes));
    case 'splice':
      return { inputs, outputs: inputs * component.offsets.length };
    case 'select': {
      const stray = component.columns.find((column) => column < 0 || column >= inputs);
      if (stray !== undefined)
        throw malformed(`it copies column ${stray + 1}, which is not from 1 to ${inputs}`);
      return { inputs, outputs: component.columns.length };
    }
    case 'parallel': {
      if (component.branches.some(({ length }) => length === 0))
        throw malformed('one of its blocks is empty');
      const widths = component.branches.map(widthsOf);
      return { inputs: sum(widths.map((w) => w.inputs)), outputs: sum(widths.map((w) => w.outputs)) };
    }
    default:
      return same(inputs);
  }
}

function requireFinite(...arrays: (Float32Array | undefined)[]): void {
  for (const values of arrays) {
    const bad = values?.[firstNotFinite(values)];
    if (bad !== undefined)
      throw new UserError(`it holds the value ${bad}. Its training diverged: use an earlier model.`);
  }
}

/** For a tag that is not read. `known` are those that are. */
export function unknownComponent(known: Iterable<string>): UserError {
  return new UserError(`this component is not supported. These are: ${[...known].join(' ')}`);
}
