// The gemm's inner loop: a block of results, 4 or 6 rows by one panel, that stays in registers.
import { STEP_BYTES } from './pack';
import { multiplyAdd } from './vector';

export function fourRows(
  a: usize,
  down: usize,
  along: usize,
  b: usize,
  depth: i32,
  sums: usize,
  stride: usize,
  resume: bool,
): void {
  inline.always(block(false, a, down, along, b, depth, sums, stride, resume));
}

export function sixRows(
  a: usize,
  down: usize,
  along: usize,
  b: usize,
  depth: i32,
  sums: usize,
  stride: usize,
  resume: bool,
): void {
  inline.always(block(true, a, down, along, b, depth, sums, stride, resume));
}

/**
 * Multiplies rows of A by a panel of B. A is read where it lies: its next row is `down` bytes on, and its next k
 * `along`. The rows of `sums` are `stride` apart. `six` is a constant in each caller, so the compiler drops the tests of it.
 */
function block(
  six: bool,
  a: usize,
  down: usize,
  along: usize,
  b: usize,
  depth: i32,
  sums: usize,
  stride: usize,
  resume: bool,
): void {
  const zero = f32x4.splat(0);
  // prettier-ignore
  let l0 = zero, r0 = zero, l1 = zero, r1 = zero, l2 = zero, r2 = zero,
      l3 = zero, r3 = zero, l4 = zero, r4 = zero, l5 = zero, r5 = zero;
  if (resume) {
    l0 = v128.load(sums);
    r0 = v128.load(sums, 16);
    l1 = v128.load(sums + stride);
    r1 = v128.load(sums + stride, 16);
    l2 = v128.load(sums + 2 * stride);
    r2 = v128.load(sums + 2 * stride, 16);
    l3 = v128.load(sums + 3 * stride);
    r3 = v128.load(sums + 3 * stride, 16);
  }
  if (resume && six) {
    l4 = v128.load(sums + 4 * stride);
    r4 = v128.load(sums + 4 * stride, 16);
    l5 = v128.load(sums + 5 * stride);
    r5 = v128.load(sums + 5 * stride, 16);
  }
  const end = b + <usize>depth * STEP_BYTES;
  do {
    const left = v128.load(b);
    const right = v128.load(b, 16);
    let at = a;
    let x = v128.load32_splat(at);
    l0 = multiplyAdd(x, left, l0);
    r0 = multiplyAdd(x, right, r0);
    x = v128.load32_splat((at += down));
    l1 = multiplyAdd(x, left, l1);
    r1 = multiplyAdd(x, right, r1);
    x = v128.load32_splat((at += down));
    l2 = multiplyAdd(x, left, l2);
    r2 = multiplyAdd(x, right, r2);
    x = v128.load32_splat((at += down));
    l3 = multiplyAdd(x, left, l3);
    r3 = multiplyAdd(x, right, r3);
    if (six) {
      x = v128.load32_splat((at += down));
      l4 = multiplyAdd(x, left, l4);
      r4 = multiplyAdd(x, right, r4);
      x = v128.load32_splat((at += down));
      l5 = multiplyAdd(x, left, l5);
      r5 = multiplyAdd(x, right, r5);
    }
    a += along;
    b += STEP_BYTES;
  } while (b !== end);
  storeRow(sums, l0, r0);
  storeRow(sums + stride, l1, r1);
  storeRow(sums + 2 * stride, l2, r2);
  storeRow(sums + 3 * stride, l3, r3);
  if (!six) return;
  storeRow(sums + 4 * stride, l4, r4);
  storeRow(sums + 5 * stride, l5, r5);
}

function storeRow(sums: usize, left: v128, right: v128): void {
  v128.store(sums, left);
  v128.store(sums, right, 16);
}
