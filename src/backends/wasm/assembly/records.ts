// Views of the records that ../encode.ts writes. Every field is one 32-bit word.
import { MAX_AXES } from '../../constants';
import { PARAMS_ADDRESS, OpCode, PointwiseCode, TILE_RECORD_BYTES } from './codes';

@unmanaged
export class StepParams {
  cursor: i32;
  firstSegment: i32;
  random: u32;
  momentum: f32;
  step: f32;
  decayBefore: f32;
  decayAfter: f32;
  beta2: f32;
  epsilon: f32;
}

/** The step's rows on each axis come first. */
export const params = changetype<StepParams>(PARAMS_ADDRESS + 4 * MAX_AXES);

function rowsOn(axis: i32): i32 {
  return load<i32>(PARAMS_ADDRESS + 4 * axis);
}

export function segmentCount(): i32 {
  return rowsOn(1);
}

@unmanaged
export class Tensor {
  data: usize;
  /** Bytes from one row to the next. 0 makes one row serve them all. */
  stride: usize;
  /** The number of rows, or minus their number for each frame. */
  rowCode: i32;
  cols: i32;
  axis: i32;

  get rows(): i32 {
    return this.rowCode < 0 ? -this.rowCode * rowsOn(this.axis) : this.rowCode;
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
  /** For a recurrence, the number of threads. */
  tileRows: i32;
  tileCols: i32;
  out: Tensor;
  epilogue: Pointwise | null;
  next: Op | null;
  /** The op's other tensors, in the order in which ops.ts declares them. Its settings follow the last. */
  first: Tensor;
  second: Tensor;
  third: Tensor;

  /** For a kernel that views those tensors and settings through a class of its own. */
  get args(): usize {
    return changetype<usize>(this) + offsetof<Op>('first');
  }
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

/** A row of an axis's segment table. */
@unmanaged
export class Segment {
  first: i32;
  length: i32;
}

export function segmentOf(segments: Tensor, number: i32): Segment {
  return changetype<Segment>(segments.at(params.firstSegment + number, 0));
}

/** A row of an axis's places, which are floats. */
@unmanaged
export class Place {
  get segment(): i32 {
    return <i32>load<f32>(changetype<usize>(this));
  }

  get time(): i32 {
    return <i32>load<f32>(changetype<usize>(this), 4);
  }

  get length(): i32 {
    return <i32>load<f32>(changetype<usize>(this), 8);
  }
}

export function placeOf(places: Tensor, row: i32): Place {
  return changetype<Place>(places.at(row, 0));
}
