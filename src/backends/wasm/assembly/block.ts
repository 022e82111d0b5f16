// The gemm's inner loop: a block of results that stays in registers, 4 or 6 rows by one panel or two. All four sizes
// come from `block`, and give the same bits. Those of two panels fit only where V8 pairs vectors into 256-bit ones.
import { STEP_BYTES } from './pack';
import { multiplyAdd } from './vector';

const ZEROS = memory.data(64, 64);

// prettier-ignore
export function block4x8(a: usize, down: usize, along: usize, b: usize, next: usize, depth: i32, sums: usize, stride: usize, resume: bool): void {
  inline.always(block(false, false, a, down, along, b, next, depth, sums, stride, resume));
}

// prettier-ignore
export function block6x8(a: usize, down: usize, along: usize, b: usize, next: usize, depth: i32, sums: usize, stride: usize, resume: bool): void {
  inline.always(block(true, false, a, down, along, b, next, depth, sums, stride, resume));
}

// prettier-ignore
export function block4x16(a: usize, down: usize, along: usize, b: usize, next: usize, depth: i32, sums: usize, stride: usize, resume: bool): void {
  inline.always(block(false, true, a, down, along, b, next, depth, sums, stride, resume));
}

// prettier-ignore
export function block6x16(a: usize, down: usize, along: usize, b: usize, next: usize, depth: i32, sums: usize, stride: usize, resume: bool): void {
  inline.always(block(true, true, a, down, along, b, next, depth, sums, stride, resume));
}

/**
 * Multiplies rows of A by the panel of B at `b`, and if `wide` by that at `next`. A is read where it lies: its next row
 * is `down` bytes on, and its next k `along`. The rows of `sums` are `stride` apart. `six` and `wide` are constants in
 * each caller, so the compiler drops the tests of them. V8 pairs only loads and stores that differ in their offsets alone.
 */
// prettier-ignore
function block(
  six: bool, wide: bool,
  a: usize, down: usize, along: usize, b: usize, next: usize, depth: i32, sums: usize, stride: usize, resume: bool,
): void {
  const zero = f32x4.splat(0);
  let p0 = zero, p1 = zero, p2 = zero, p3 = zero, p4 = zero, p5 = zero,
      q0 = zero, q1 = zero, q2 = zero, q3 = zero, q4 = zero, q5 = zero,
      r0 = zero, r1 = zero, r2 = zero, r3 = zero, r4 = zero, r5 = zero,
      s0 = zero, s1 = zero, s2 = zero, s3 = zero, s4 = zero, s5 = zero;
  const step = resume ? stride : 0;
  let at = resume ? sums : ZEROS;
  p0 = v128.load(at); q0 = v128.load(at, 16); if (wide) { r0 = v128.load(at, 32); s0 = v128.load(at, 48); }
  p1 = v128.load(at += step); q1 = v128.load(at, 16); if (wide) { r1 = v128.load(at, 32); s1 = v128.load(at, 48); }
  p2 = v128.load(at += step); q2 = v128.load(at, 16); if (wide) { r2 = v128.load(at, 32); s2 = v128.load(at, 48); }
  p3 = v128.load(at += step); q3 = v128.load(at, 16); if (wide) { r3 = v128.load(at, 32); s3 = v128.load(at, 48); }
  if (six) {
    p4 = v128.load(at += step); q4 = v128.load(at, 16); if (wide) { r4 = v128.load(at, 32); s4 = v128.load(at, 48); }
    p5 = v128.load(at += step); q5 = v128.load(at, 16); if (wide) { r5 = v128.load(at, 32); s5 = v128.load(at, 48); }
  }
  const end = b + <usize>depth * STEP_BYTES;
  do {
    const p = v128.load(b), q = v128.load(b, 16);
    const r = wide ? v128.load(next) : zero, s = wide ? v128.load(next, 16) : zero;
    let x: v128;
    x = v128.load32_splat(at = a); p0 = multiplyAdd(x, p, p0); q0 = multiplyAdd(x, q, q0);
    if (wide) { r0 = multiplyAdd(x, r, r0); s0 = multiplyAdd(x, s, s0); }
    x = v128.load32_splat(at += down); p1 = multiplyAdd(x, p, p1); q1 = multiplyAdd(x, q, q1);
    if (wide) { r1 = multiplyAdd(x, r, r1); s1 = multiplyAdd(x, s, s1); }
    x = v128.load32_splat(at += down); p2 = multiplyAdd(x, p, p2); q2 = multiplyAdd(x, q, q2);
    if (wide) { r2 = multiplyAdd(x, r, r2); s2 = multiplyAdd(x, s, s2); }
    x = v128.load32_splat(at += down); p3 = multiplyAdd(x, p, p3); q3 = multiplyAdd(x, q, q3);
    if (wide) { r3 = multiplyAdd(x, r, r3); s3 = multiplyAdd(x, s, s3); }
    if (six) {
      x = v128.load32_splat(at += down); p4 = multiplyAdd(x, p, p4); q4 = multiplyAdd(x, q, q4);
      if (wide) { r4 = multiplyAdd(x, r, r4); s4 = multiplyAdd(x, s, s4); }
      x = v128.load32_splat(at += down); p5 = multiplyAdd(x, p, p5); q5 = multiplyAdd(x, q, q5);
      if (wide) { r5 = multiplyAdd(x, r, r5); s5 = multiplyAdd(x, s, s5); }
    }
    a += along;
    b += STEP_BYTES;
    next += STEP_BYTES;
  } while (b !== end);
  v128.store(sums, p0); v128.store(sums, q0, 16); if (wide) { v128.store(sums, r0, 32); v128.store(sums, s0, 48); }
  v128.store(sums += stride, p1); v128.store(sums, q1, 16); if (wide) { v128.store(sums, r1, 32); v128.store(sums, s1, 48); }
  v128.store(sums += stride, p2); v128.store(sums, q2, 16); if (wide) { v128.store(sums, r2, 32); v128.store(sums, s2, 48); }
  v128.store(sums += stride, p3); v128.store(sums, q3, 16); if (wide) { v128.store(sums, r3, 32); v128.store(sums, s3, 48); }
  if (six) {
    v128.store(sums += stride, p4); v128.store(sums, q4, 16); if (wide) { v128.store(sums, r4, 32); v128.store(sums, s4, 48); }
    v128.store(sums += stride, p5); v128.store(sums, q5, 16); if (wide) { v128.store(sums, r5, 32); v128.store(sums, s5, 48); }
  }
}
