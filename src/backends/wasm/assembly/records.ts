// Views of the records that ../encode.ts writes. Every field is one 32-bit word.
import { KNOBS_ADDRESS, OpCode, StageCode, TILE_RECORD_BYTES } from './codes';

@unmanaged
export class Knobs {
  rows: i32;
  cursor: i32;
  momentum: f32;
  step: f32;
  decay: f32;
}

export const knobs = changetype<Knobs>(KNOBS_ADDRESS);

@unmanaged
export class Tensor {
  data: usize;
  /** Bytes from one row to the next. 0 makes one row serve them all. */
  stride: usize;
  /** 0 stands for the step's frames. */
  fixedRows: i32;
  cols: i32;

  get rows(): i32 {
    return this.fixedRows ? this.fixedRows : knobs.rows;
  }

  at(row: i32, col: i32): usize {
    return this.data + <usize>row * this.stride + 4 * <usize>col;
  }
}

@unmanaged
export class Stage {
  code: StageCode;
  operand: Tensor;
  next: Stage | null;
}

@unmanaged
export class Op {
  code: OpCode;
  tileRows: i32;
  tileCols: i32;
  out: Tensor;
  /** The op's other tensors, in the order in which ops.ts declares them. */
  first: Tensor;
  second: Tensor;
  third: Tensor;
  stages: Stage | null;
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
  return changetype<Example>(examples.at(knobs.cursor + row, 0));
}
