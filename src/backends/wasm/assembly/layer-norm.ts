// Layer norm and its gradient. A tile is whole rows.
import { multiply, scale } from './elements';
import { finishRow } from './epilogue';
import { Op, Tensor, Tile } from './records';
import { dot, multiplyAdd, pad, sumOf, vectorBytes } from './vector';

@unmanaged
class LayerNorm {
  source: Tensor;
  epsilon: f32;
}

export function layerNorm(op: Op, tile: Tile): void {
  const args = changetype<LayerNorm>(op.args);
  const values = tile.scratch;
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    scale(values, values, vectorBytes(tile.cols), centre(args.source, row, values, args.epsilon));
    finishRow(op, tile, row, values, values);
  }
}

@unmanaged
class LayerNormGradient {
  source: Tensor;
  gradient: Tensor;
  gain: Tensor;
  epsilon: f32;
}

export function layerNormGradient(op: Op, tile: Tile): void {
  const args = changetype<LayerNormGradient>(op.args);
  const cols = tile.cols;
  const bytes = vectorBytes(cols);
  const centred = tile.scratch;
  const gradient = centred + bytes;
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const factor = centre(args.source, row, centred, args.epsilon);
    multiply(args.gradient.at(row, 0), gradient, bytes, args.gain.data);
    pad(gradient, cols, 0);
    const mean = f32x4.splat(sumOf(gradient, cols) / <f32>cols);
    const along = f32x4.splat((-dot(gradient, centred, bytes) * factor * factor) / <f32>cols);
    const factors = f32x4.splat(factor);
    for (let i: usize = 0; i < bytes; i += 16) {
      const rest = multiplyAdd(along, v128.load(centred + i), f32x4.sub(v128.load(gradient + i), mean));
      v128.store(gradient + i, f32x4.mul(rest, factors));
    }
    finishRow(op, tile, row, gradient, gradient);
  }
}

/** Stores the row less its mean, padded with zeros, and gives one over its deviation. */
function centre(source: Tensor, row: i32, to: usize, epsilon: f32): f32 {
  const from = source.at(row, 0);
  const bytes = vectorBytes(source.cols);
  const mean = f32x4.splat(sumOf(from, source.cols) / <f32>source.cols);
  for (let i: usize = 0; i < bytes; i += 16) v128.store(to + i, f32x4.sub(v128.load(from + i), mean));
  pad(to, source.cols, 0);
  return 1 / sqrt(dot(to, to, bytes) / <f32>source.cols + epsilon);
}
