// Self-attention. A task is one head of one segment. It packs that head's keys and values, and then takes a few
// queries at a time through the gemm's inner loop, against just the keys that they can see.
import { ATTENDING_ROWS, PANEL } from './codes';
import { clear, copy, scale } from './elements';
import { multiplyRows } from './gemm';
import { packColumns, packRows, panelBytesFor, STEP_BYTES } from './pack';
import { Op, segmentOf, Tensor, Tile } from './records';
import { exponentiate, highest } from './softmax';
import { dot, pad, vectorBytes } from './vector';

/** The gradient's own tensors are null in the forward pass. */
@unmanaged
class Attending {
  source: Tensor;
  bias: Tensor | null;
  places: Tensor;
  segments: Tensor;
  logSums: Tensor;
  result: Tensor;
  gradient: Tensor;
  biasGradient: Tensor | null;
  heads: i32;
  left: i32;
  right: i32;
}

export function headsOf(op: Op): i32 {
  return changetype<Attending>(op.args).heads;
}

/** A task's sizes, and the block of queries that it has come to. It lies at the start of the scratch memory. */
@unmanaged
class Head {
  op: Op;
  args: Attending;
  number: i32;
  size: i32;
  /** The segment's first row, and its length. */
  top: i32;
  length: i32;
  /** Times: of the block's queries, and of the keys that they see, from the start of a panel. */
  query: i32;
  queries: i32;
  key: i32;
  keys: i32;
  free: usize;

  static at(op: Op, task: i32, tile: Tile): Head {
    const head = changetype<Head>(tile.scratch);
    const args = changetype<Attending>(op.args);
    const segment = segmentOf(args.segments, task / args.heads);
    head.op = op;
    head.args = args;
    head.number = task % args.heads;
    head.size = args.source.cols / 3 / args.heads;
    head.top = segment.first;
    head.length = segment.length;
    head.query = head.queries = 0;
    head.free = tile.scratch + 64;
    return head;
  }

  /** Moves on to the next block of queries, if there is one. */
  advance(): bool {
    this.query += this.queries;
    this.queries = min(ATTENDING_ROWS, this.length - this.query);
    this.key = max(this.query - this.args.left, 0) & -PANEL;
    this.keys = min(this.query + this.queries + this.args.right, this.length) - this.key;
    return this.queries > 0;
  }

  get scale(): f32 {
    return 1 / sqrt(<f32>this.size);
  }

  /** Bytes in a row of scores, and in a row of a head's values. */
  get scoreStride(): usize {
    return 4 * (inPanels(this.length) | PANEL);
  }

  get valueStride(): usize {
    return 4 * inPanels(this.size);
  }

  /** Where this head's columns start in a tensor's first, second or third part: queries, keys or values. */
  column(part: i32): i32 {
    return (part * this.args.heads + this.number) * this.size;
  }

  reserve(bytes: usize): usize {
    this.free += bytes;
    return this.free - bytes;
  }

  /** Packs keys or values for `scores`. */
  packAcross(part: i32): usize {
    const panels = this.reserve(this.valueStride * inPanels(this.length));
    const bytes = panelBytesFor(this.size);
    packRows(this.args.source, this.top, this.length, this.column(part), this.size, panels, bytes);
    return panels;
  }

  /** Packs keys or values for `mix`. */
  packAlong(part: i32): usize {
    const panels = this.reserve(this.valueStride * inPanels(this.length));
    const bytes = panelBytesFor(this.length);
    packColumns(this.args.source, this.column(part), this.size, this.top, this.length, panels, bytes);
    return panels;
  }

  /** The products of the block's rows of a tensor with each key, or value, in sight. */
  scores(tensor: Tensor, panels: usize, to: usize): void {
    const a = tensor.at(this.top + this.query, this.column(0));
    const bytes = panelBytesFor(this.size);
    const b = panels + (this.key / PANEL) * bytes;
    // prettier-ignore
    multiplyRows(a, tensor.stride, 4, this.queries, b, bytes, this.size, this.keys, to, this.scoreStride, false);
  }

  /** For each query, the sum of the keys or values in sight, weighted. */
  mix(weights: usize, panels: usize, to: usize): void {
    const b = panels + this.key * STEP_BYTES;
    const bytes = panelBytesFor(this.length);
    // prettier-ignore
    multiplyRows(weights, this.scoreStride, 4, this.queries, b, bytes, this.keys, this.size, to, this.valueStride, false);
  }

  /** Adds to the sum of each key in sight the block's rows of a tensor, weighted. */
  mixBack(weights: usize, tensor: Tensor, panels: usize, sums: usize): void {
    const bytes = panelBytesFor(this.queries);
    const to = sums + this.key * this.valueStride;
    packColumns(tensor, this.column(0), this.size, this.top + this.query, this.queries, panels, bytes);
    // prettier-ignore
    multiplyRows(weights, 4, this.scoreStride, this.keys, panels, bytes, this.queries, this.size, to, this.valueStride, true);
  }

  /** Makes a query's products into its scores: biased, scaled, and as low as can be outside its window. */
  finishScores(time: i32, scores: usize): void {
    const bias = this.args.bias;
    if (bias) {
      const reach = bias.cols / 2;
      const centre = bias.at((this.top + time) * this.args.heads + this.number, reach);
      for (let j = 0; j < this.keys; j++) {
        const distance = max(-reach, min(this.key + j - time, reach));
        store<f32>(scores + 4 * j, load<f32>(scores + 4 * j) + load<f32>(centre + 4 * distance));
      }
    }
    pad(scores, this.keys, 0);
    scale(scores, scores, vectorBytes(this.keys), this.scale);
    for (let j = 0; j < time - this.args.left - this.key; j++) store<f32>(scores + 4 * j, -f32.MAX_VALUE);
    for (let j = min(time + this.args.right + 1 - this.key, this.keys); j < this.keys || j & 3; j++)
      store<f32>(scores + 4 * j, -f32.MAX_VALUE);
  }

  /** Sums the gradients at a query's products by their distance. */
  storeBiasGradient(time: i32, gradients: usize, out: Tensor): void {
    const reach = out.cols / 2;
    const row = out.at((this.top + time) * this.args.heads + this.number, 0);
    clear(row, vectorBytes(out.cols));
    for (let j = 0; j < this.keys; j++) {
      const at = row + 4 * max(0, min(this.key + j - time + reach, 2 * reach));
      store<f32>(at, load<f32>(at) + load<f32>(gradients + 4 * j));
    }
  }

  logSum(time: i32): usize {
    return this.args.logSums.at(this.top + time, 2 * this.number);
  }

  /** Stores rows of sums in a part of the op's output. */
  put(sums: usize, time: i32, rows: i32, part: i32): void {
    for (let i = 0; i < rows; i++)
      copy(
        sums + i * this.valueStride,
        this.op.out.at(this.top + time + i, this.column(part)),
        4 * this.size,
      );
  }
}

function inPanels(count: i32): i32 {
  return (count + PANEL - 1) & -PANEL;
}

export function attention(op: Op, task: i32, tile: Tile): void {
  const head = Head.at(op, task, tile);
  const keys = head.packAcross(1);
  const values = head.packAlong(2);
  const weights = head.reserve(ATTENDING_ROWS * head.scoreStride);
  const sums = head.reserve(ATTENDING_ROWS * head.valueStride);
  while (head.advance()) {
    head.scores(head.args.source, keys, weights);
    const bytes = vectorBytes(head.keys);
    for (let i = 0; i < head.queries; i++) {
      const row = weights + i * head.scoreStride;
      head.finishScores(head.query + i, row);
      const top = highest(row, bytes);
      const sum = exponentiate(row, row, bytes, top);
      scale(row, row, bytes, 1 / sum);
      store<f32>(head.logSum(head.query + i), f32x4.extract_lane(top, 0) + Mathf.log(sum));
    }
    head.mix(weights, values, sums);
    head.put(sums, head.query, head.queries, 0);
  }
}

export function attentionGradient(op: Op, task: i32, tile: Tile): void {
  const head = Head.at(op, task, tile);
  const args = head.args;
  const keysAcross = head.packAcross(1);
  const valuesAcross = head.packAcross(2);
  const keysAlong = head.packAlong(1);
  const sumBytes = inPanels(head.length) * head.valueStride;
  const atKeys = head.reserve(sumBytes);
  const atValues = head.reserve(sumBytes);
  const weights = head.reserve(ATTENDING_ROWS * head.scoreStride);
  const atScores = head.reserve(ATTENDING_ROWS * head.scoreStride);
  const spare = head.reserve(ATTENDING_ROWS * head.valueStride);
  clear(atKeys, 2 * sumBytes);
  while (head.advance()) {
    head.scores(args.source, keysAcross, weights);
    head.scores(args.gradient, valuesAcross, atScores);
    const bytes = vectorBytes(head.keys);
    const factor = f32x4.splat(head.scale);
    for (let i = 0; i < head.queries; i++) {
      const time = head.query + i;
      const row = weights + i * head.scoreStride;
      const gradients = atScores + i * head.scoreStride;
      head.finishScores(time, row);
      exponentiate(row, row, bytes, v128.load32_splat(head.logSum(time)));
      // The weighted mean of the gradients at the weights, which a softmax takes from each.
      const result = args.result.at(head.top + time, head.column(0));
      const mean = f32x4.splat(dot(result, args.gradient.at(head.top + time, head.column(0)), 4 * head.size));
      pad(gradients, head.keys, 0);
      for (let j: usize = 0; j < bytes; j += 16) {
        const centred = f32x4.sub(v128.load(gradients + j), mean);
        v128.store(gradients + j, f32x4.mul(f32x4.mul(v128.load(row + j), factor), centred));
      }
      if (args.biasGradient) head.storeBiasGradient(time, gradients, args.biasGradient!);
    }
    head.mix(atScores, keysAlong, spare);
    head.put(spare, head.query, head.queries, 0);
    head.mixBack(atScores, args.source, spare, atKeys);
    head.mixBack(weights, args.gradient, spare, atValues);
  }
  head.put(atKeys, 0, head.length, 1);
  head.put(atValues, 0, head.length, 2);
}
