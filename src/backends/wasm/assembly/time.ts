// The ops of ../../time-ops.ts that move and add rows within a segment.
import { add, addProduct, clear, copy, maximum, scale } from './elements';
import { finishRow } from './epilogue';
import { Op, placeOf, segmentCount, segmentOf, Tensor, Tile } from './records';
import { multiplyAdd, vectorBytes } from './vector';

/** Always one task. */
export function locate(op: Op): void {
  for (let s = 0; s < segmentCount(); s++) {
    const segment = segmentOf(op.first, s);
    for (let t = 0; t < segment.length; t++) {
      const place = op.out.at(segment.first + t, 0);
      store<f32>(place, <f32>s);
      store<f32>(place, <f32>t, 4);
      store<f32>(place, <f32>segment.length, 8);
    }
  }
}

@unmanaged
class Taps {
  source: Tensor;
  places: Tensor;
  segments: Tensor;
  offsets: usize;
  count: i32;
  stride: i32;
  repeats: i32;
}

export function unfold(op: Op, tile: Tile): void {
  const taps = changetype<Taps>(op.args);
  const width = taps.source.cols;
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const place = placeOf(taps.places, row);
    const from = segmentOf(taps.segments, place.segment);
    // Each piece is copied in whole vectors, and the next overwrites what ran over.
    for (let i = 0, j = tile.col / width, col = tile.col % width; i < tile.cols; j++, col = 0) {
      const count = min(width - col, tile.cols - i);
      const wanted = place.time * taps.stride + load<i32>(taps.offsets + 4 * j);
      const time = max(0, min(wanted, from.length - 1));
      if (time !== wanted && !taps.repeats) clear(tile.scratch + 4 * i, vectorBytes(count));
      else copy(taps.source.at(from.first + time, col), tile.scratch + 4 * i, vectorBytes(count));
      i += count;
    }
    finishRow(op, tile, row, tile.scratch, tile.scratch);
  }
}

export function fold(op: Op, tile: Tile): void {
  const taps = changetype<Taps>(op.args);
  const sums = tile.scratch;
  const bytes = vectorBytes(tile.cols);
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const place = placeOf(taps.places, row);
    const from = segmentOf(taps.segments, place.segment);
    clear(sums, bytes);
    for (let j = 0; j < taps.count; j++) {
      const centre = place.time - load<i32>(taps.offsets + 4 * j);
      // An end row that is repeated also stands for every row beyond it.
      const isFirst = taps.repeats && place.time === 0;
      const isLast = taps.repeats && place.time === place.length - 1;
      const first = isFirst ? 0 : (max(centre, 0) + taps.stride - 1) / taps.stride;
      const end = isLast ? from.length : min(max(centre + taps.stride, 0) / taps.stride, from.length);
      for (let t = first; t < end; t++)
        add(sums, sums, bytes, taps.source.at(from.first + t, j * op.out.cols + tile.col), 1);
    }
    finishRow(op, tile, row, sums, sums);
  }
}

@unmanaged
class Runs {
  source: Tensor;
  places: Tensor;
  segments: Tensor;
  window: i32;
  /** Whether to divide by the run's length. */
  divides: i32;
  takesMaximum: i32;
}

export function pool(op: Op, tile: Tile): void {
  const runs = changetype<Runs>(op.args);
  const values = tile.scratch;
  const bytes = vectorBytes(tile.cols);
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const place = placeOf(runs.places, row);
    const from = segmentOf(runs.segments, place.segment);
    const first = from.first + place.time * runs.window;
    const count = min(runs.window, from.first + from.length - first);
    copy(runs.source.at(first, tile.col), values, bytes);
    for (let i = 1; i < count; i++) {
      if (runs.takesMaximum) maximum(values, bytes, runs.source.at(first + i, tile.col));
      else add(values, values, bytes, runs.source.at(first + i, tile.col), 1);
    }
    if (runs.divides) scale(values, values, bytes, 1 / <f32>count);
    finishRow(op, tile, row, values, values);
  }
}

export function spread(op: Op, tile: Tile): void {
  const runs = changetype<Runs>(op.args);
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const place = placeOf(runs.places, row);
    const run = place.time / runs.window;
    const count = runs.divides ? min(runs.window, place.length - run * runs.window) : 1;
    const from = runs.source.at(segmentOf(runs.segments, place.segment).first + run, tile.col);
    scale(from, tile.scratch, vectorBytes(tile.cols), 1 / <f32>count);
    finishRow(op, tile, row, tile.scratch, tile.scratch);
  }
}

@unmanaged
class Depthwise {
  source: Tensor;
  /** The weights, or the gradient at the output. */
  other: Tensor;
  places: Tensor;
  offsets: usize;
  count: i32;
}

export function depthwise(op: Op, tile: Tile): void {
  const args = changetype<Depthwise>(op.args);
  const bytes = vectorBytes(tile.cols);
  // After the sums, the addresses of each row within the segment and of its weights.
  const pairs = tile.scratch + bytes + 64;
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const place = placeOf(args.places, row);
    let end = pairs;
    for (let j = 0; j < args.count; j++) {
      const offset = load<i32>(args.offsets + 4 * j);
      if (<u32>(place.time + offset) >= <u32>place.length) continue;
      store<usize>(end, args.source.at(row + offset, tile.col));
      store<usize>(end, args.other.at(j, tile.col), 4);
      end += 8;
    }
    for (let i: usize = 0; i < bytes; i += 64) sumOfProducts(pairs, end, i, tile.scratch + i);
    finishRow(op, tile, row, tile.scratch, tile.scratch);
  }
}

/** Four vectors at a time, so that no sum waits for the one before. */
function sumOfProducts(pairs: usize, end: usize, at: usize, to: usize): void {
  // prettier-ignore
  let a = f32x4.splat(0), b = a, c = a, d = a;
  for (; pairs < end; pairs += 8) {
    const x = load<usize>(pairs) + at;
    const w = load<usize>(pairs, 4) + at;
    a = multiplyAdd(v128.load(x), v128.load(w), a);
    b = multiplyAdd(v128.load(x, 16), v128.load(w, 16), b);
    c = multiplyAdd(v128.load(x, 32), v128.load(w, 32), c);
    d = multiplyAdd(v128.load(x, 48), v128.load(w, 48), d);
  }
  v128.store(to, a);
  v128.store(to, b, 16);
  v128.store(to, c, 32);
  v128.store(to, d, 48);
}

/** All the tile's sums grow together, so that the source passes through the cache once. */
export function depthwiseGradient(op: Op, tile: Tile): void {
  const args = changetype<Depthwise>(op.args);
  // An epilogue may run on to the end of a pair of vectors.
  const bytes = vectorBytes((tile.cols + 7) & ~7);
  clear(tile.scratch, tile.rows * bytes);
  for (let row = 0; row < args.source.rows; row++) {
    const place = placeOf(args.places, row);
    const gradient = args.other.at(row, tile.col);
    for (let j = 0; j < tile.rows; j++) {
      const offset = load<i32>(args.offsets + 4 * (tile.row + j));
      if (<u32>(place.time + offset) < <u32>place.length)
        addProduct(tile.scratch + j * bytes, bytes, args.source.at(row + offset, tile.col), gradient);
    }
  }
  for (let j = 0; j < tile.rows; j++)
    finishRow(op, tile, tile.row + j, tile.scratch + j * bytes, tile.scratch + j * bytes);
}

@unmanaged
class Rotate {
  source: Tensor;
  places: Tensor;
  angles: usize;
  headSize: i32;
  /** Of the sines. */
  sign: f32;
}

export function rotate(op: Op, tile: Tile): void {
  const args = changetype<Rotate>(op.args);
  const signs = f32x4.mul(f32x4(-1, 1, -1, 1), f32x4.splat(args.sign));
  const turned = (op.out.cols / 3) * 2 - tile.col;
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const angles = args.angles + 4 * args.headSize * placeOf(args.places, row).time;
    const from = args.source.at(row, tile.col);
    for (let i = 0, within = tile.col % args.headSize; i < tile.cols; i += 4) {
      let x = v128.load(from + 4 * i);
      if (i < turned) {
        const angle = v128.load(angles + 4 * within);
        const sines = f32x4.mul(v128.shuffle<f32>(angle, angle, 1, 1, 3, 3), signs);
        const kept = f32x4.mul(x, v128.shuffle<f32>(angle, angle, 0, 0, 2, 2));
        x = multiplyAdd(v128.shuffle<f32>(x, x, 1, 0, 3, 2), sines, kept);
        within = within + 4 === args.headSize ? 0 : within + 4;
      }
      v128.store(tile.scratch + 4 * i, x);
    }
    finishRow(op, tile, row, tile.scratch, tile.scratch);
  }
}
