// Op patterns that several layers use.
import type { Tensor } from '../backends/ops.ts';
import { pointwise } from '../backends/pointwise.ts';
import { sum } from '../base/lists.ts';
import type { OpBuilder } from './builder.ts';

export function addUp(ops: OpBuilder, terms: readonly Tensor[]): Tensor {
  return terms.reduce((total, term) => ops.map(term, pointwise.add(total)));
}

/** The parts side by side. Each is widened to the whole, so they are joined by halves and not all at once. */
export function join(ops: OpBuilder, parts: readonly Tensor[]): Tensor {
  if (parts.length === 1) return parts[0];
  const middle = parts.length >> 1;
  const [left, right] = [join(ops, parts.slice(0, middle)), join(ops, parts.slice(middle))];
  const width = left.cols + right.cols;
  return addUp(ops, [ops.columns(left, 0, width), ops.columns(right, -left.cols, width)]);
}

/** Part `index` of a tensor that is cut into parts of these widths. */
export function partOf(ops: OpBuilder, whole: Tensor, widths: readonly number[], index: number): Tensor {
  return ops.columns(whole, sum(widths.slice(0, index)), widths[index]);
}

export function scaled(ops: OpBuilder, x: Tensor, factor: number): Tensor {
  return factor === 1 ? x : ops.map(x, pointwise.scale(factor));
}
