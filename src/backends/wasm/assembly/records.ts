// Views of the records that ../encode.ts writes. Every field is one 32-bit word.
import { PARAMS_ADDRESS, OpCode, PointwiseCode, TILE_RECORD_BYTES } from './codes';

@unmanaged
export class StepParams {
  frames: i32;
  cursor: i32;
  random: u32;
  momentum: f32;
  step: f32;
  decayBefore: f32;
  decayAfter: f32;
  beta2: f32;
  epsilon: f32;
}

export const params = changetype<StepParams>(PARAMS_ADDRESS);

@unmanaged
export class Tensor {
  data: usize;
  /** Bytes from one row to the next. 0 makes one row serve them all. */
  stride: usize;
  /** The number of rows, or minus their number for each frame. */
  rowCode: i32;
  cols: i32;

  get rows(): i32 {
    return this.rowCode < 0 ? -this.rowCode * params.frames : this.rowCode;
  }

  at(row: i32, col: i32): usize {
    return this.data + <usize>row * this.stride + 4 * <usize>col;
  }
}

@unmanaged
export class Pointwise {
  code: PointwiseCode;
  operand: Tensor;
  secondOperand: Tensor;
  constant: f32;
  secondConstant: f32;
  next: Pointwise | null;
}

@unmanaged
export class Op {
  code: OpCode;
  tileRows: i32;
  tileCols: i32;
  /** The height of a gemm's blocks: 4 or 6. */
  blockRows: i32;
  out: Tensor;
  /** The op's other tensors, in the order in which ops.ts declares them. */
  first: Tensor;
  second: Tensor;
  third: Tensor;
  epilogue: Pointwise | null;
  next: Op | null;
}

/** The part of an op's output that a thread is at work on. Its scratch memory follows the record. */
@unmanaged
export class Tile {
  row: i32;
  rows: i32;
  col: i32;
  cols: i32;

  get scratch(): usize {
    return changetype<usize>(this) + TILE_RECORD_BYTES;
  }
}

/** A row of the example table. */
@unmanaged
export class Example {
  centre: i32;
  firstTarget: i32;
  targets: i32;
}

export function exampleOf(examples: Tensor, row: i32): Example {
  return changetype<Example>(examples.at(params.cursor + row, 0));
}
