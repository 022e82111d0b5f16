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

/** The gradient at the greater of two tensors, as the shares of the first and of the second. A tie goes to the first. */
export function splitByMaximum(
  ops: OpBuilder,
  gradient: Tensor,
  greater: Tensor,
  first: Tensor,
): [Tensor, Tensor] {
  const share = ops.map(greater, pointwise.equals(first), pointwise.multiply(gradient));
  return [share, ops.map(gradient, pointwise.add(share, -1))];
}

export type GroupReduction = 'sum' | 'max';

/**
 * Rounds that bring groups of neighbouring columns down to one column each. A round picks two lists of columns, to be
 * combined pair by pair, and so halves every group. A column with no partner gets zeros (−1) in a sum, and else itself.
 */
export function halvings(sizes: readonly number[], reduction: GroupReduction): [number[], number[]][] {
  if (sizes.every((size) => size === 1)) return [];
  const [firsts, seconds]: number[][] = [[], []];
  let end = 0;
  for (const size of sizes) {
    end += size;
    for (let column = end - size; column < end; column += 2) {
      firsts.push(column);
      seconds.push(column + 1 < end ? column + 1 : reduction === 'sum' ? -1 : column);
    }
  }
  return [
    [firsts, seconds],
    ...halvings(
      sizes.map((size) => Math.ceil(size / 2)),
      reduction,
    ),
  ];
}

/** A column for each group of neighbouring columns. */
export function reduceGroups(
  ops: OpBuilder,
  x: Tensor,
  sizes: readonly number[],
  reduction: GroupReduction,
): Tensor {
  if (sizes.length === 1 && reduction === 'sum') return ops.rowSum(x);
  const combine = reduction === 'sum' ? pointwise.add : pointwise.max;
  return halvings(sizes, reduction).reduce((wider, [firsts, seconds]) => {
    const partners = ops.select(wider, seconds);
    return ops.map(ops.select(wider, firsts), combine(partners));
  }, x);
}

/** Each group's column, as often as the group has members. */
export function spreadGroups(ops: OpBuilder, x: Tensor, sizes: readonly number[]): Tensor {
  const groups = sizes.flatMap((size, group) => Array<number>(size).fill(group));
  return ops.select(x, groups);
}
