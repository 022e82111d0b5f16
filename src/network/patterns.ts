// Op patterns that several layers use.
import type { Tensor } from '../backends/ops.ts';
import { pointwise } from '../backends/pointwise.ts';
import { sum } from '../base/lists.ts';
import type { OpBuilder } from './builder.ts';

export function addUp(ops: OpBuilder, terms: readonly Tensor[]): Tensor {
  return terms.reduce((total, term) => ops.map(term, pointwise.add(total)));
}

/** The parts side by side. They are joined by halves, so that no value is copied many times. */
export function join(ops: OpBuilder, parts: readonly Tensor[]): Tensor {
  if (parts.length === 1) return parts[0];
  const middle = parts.length >> 1;
  return ops.concat(join(ops, parts.slice(0, middle)), join(ops, parts.slice(middle)));
}

/** Part `index` of a tensor that is cut into parts of these widths. */
export function partOf(ops: OpBuilder, whole: Tensor, widths: readonly number[], index: number): Tensor {
  return ops.columns(whole, sum(widths.slice(0, index)), widths[index]);
}

export function scaled(ops: OpBuilder, x: Tensor, factor: number): Tensor {
  return factor === 1 ? x : ops.map(x, pointwise.scale(factor));
}
