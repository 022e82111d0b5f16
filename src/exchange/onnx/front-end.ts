// The front end as ONNX nodes. It keeps to the plainest operators, so the Fourier transform is a matrix product.
import { range } from '../../base/lists.ts';
import { type Matrix, transposed, zeros } from '../../base/matrix.ts';
import { deltaFilters } from '../../data/audio/deltas.ts';
import { cepstralRows, framingOf, melRows, taper, turns } from '../../data/audio/filters.ts';
import type { SoundFrontEnd } from '../../data/audio/live.ts';
import type { ResolvedAudio } from '../../data/audio/options.ts';
import { LEAST_LEVEL, LEVEL_RANGE, SlidingNorm } from '../../data/audio/sliding.ts';
import { FULL_SCALE } from '../../formats/audio/recording.ts';
import type { GraphBuilder } from './builder.ts';
import { unfolded } from './time-layers.ts';

/** Kaldi takes the logarithm of nothing smaller. */
const LEAST_ENERGY = 2 ** -23;

/** From a vector of samples in −1 to 1 to the frames that the network takes. */
export function frontEndNodes(graph: GraphBuilder, samples: string, frontEnd: SoundFrontEnd): string {
  const scaled = graph.node('Mul', [samples, graph.scalar(FULL_SCALE)]);
  const features = extracted(graph, framed(graph, scaled, frontEnd.audio), frontEnd.audio);
  return withDeltas(graph, normalised(graph, features, frontEnd), frontEnd.deltas);
}

/** A row of samples for each frame. */
function framed(graph: GraphBuilder, samples: string, audio: ResolvedAudio): string {
  const { length, shift } = framingOf(audio);
  const count = graph.rowCount(samples);
  const plus = (x: string, value: number): string => graph.node('Add', [x, graph.integer(value)]);
  const starts = graph.times(plus(count, audio.snipEdges ? 1 - length : (shift >> 1) + 1 - shift), shift);
  const offsets = range(length, audio.snipEdges ? 0 : (shift >> 1) - (length >> 1));
  const places = graph.grid(starts, graph.integers(offsets));
  if (audio.snipEdges) return graph.node('Gather', [samples, places]);
  // Beyond its ends the signal is mirrored.
  const cycle = graph.node('Add', [count, count]);
  const wrapped = graph.node('Mod', [places, cycle]);
  const mirrored = graph.node('Sub', [plus(cycle, -1), wrapped]);
  return graph.node('Gather', [
    samples,
    graph.node('Where', [graph.node('Less', [wrapped, count]), wrapped, mirrored]),
  ]);
}

function extracted(graph: GraphBuilder, frames: string, audio: ResolvedAudio): string {
  const { length, bins, useEnergy } = framingOf(audio);
  const { features, melBins, cepstra, htkCompat, mean } = audio;
  const logOf = (x: string, least = 0): string =>
    graph.node('Log', [graph.node('Max', [x, graph.scalar(Math.max(least, LEAST_ENERGY))])]);

  const raw = audio.removeDcOffset
    ? graph.node('Sub', [frames, graph.node('ReduceMean', [frames], { axes: [1] })])
    : frames;
  const before = graph.columns(raw, length, [0, ...range(length - 1)]);
  const emphasised = graph.node('Sub', [raw, graph.node('Mul', [before, graph.scalar(audio.preemphasis)])]);
  const tapered = graph.node('Mul', [emphasised, graph.floats(Float32Array.from(taper(audio, length)))]);
  const bands = logOf(
    graph.affine(powerOf(graph, tapered, length, bins), dense(melRows(audio, bins), melBins, bins)),
  );
  const isMfcc = features === 'mfcc';
  let result = isMfcc ? graph.affine(bands, dense(cepstralRows(audio), cepstra, melBins)) : bands;

  const width = isMfcc ? cepstra : melBins + Number(useEnergy);
  if (useEnergy) {
    const energy = graph.node('ReduceSumSquare', [audio.rawEnergy ? raw : tapered], { axes: [1] });
    const rest = isMfcc ? graph.columns(result, width, range(width - 1, 1)) : result;
    result = graph.join([logOf(energy, audio.energyFloor), rest]);
  }
  if (htkCompat && (isMfcc || useEnergy)) {
    const factors = new Float32Array(width).fill(1).fill(useEnergy ? 1 : Math.SQRT2, -1);
    result = graph.node('Mul', [
      graph.columns(result, width, [...range(width - 1, 1), 0]),
      graph.floats(factors),
    ]);
  }
  return mean ? graph.node('Sub', [result, graph.floats(Float32Array.from(mean))]) : result;
}

/** The transform's matrices are looked up in one turn of the circle. Stored, they would outweigh a small network. */
function powerOf(graph: GraphBuilder, frames: string, length: number, bins: number): string {
  const products = graph.node('Mul', [
    graph.integers(range(length), [length, 1]),
    graph.integers(range(bins)),
  ]);
  const steps = graph.node('Mod', [products, graph.integer(2 * bins)]);
  const circle = Float32Array.from(turns(bins));
  const squares = [0, 1].map((part) => {
    const weights = graph.node('Gather', [graph.floats(circle.filter((_, i) => i % 2 === part)), steps]);
    const sums = graph.node('MatMul', [frames, weights]);
    return graph.node('Mul', [sums, sums]);
  });
  return graph.node('Add', squares);
}

/** The matrix of `outputs` packed rows of weights. */
function dense(packed: Float64Array, outputs: number, inputs: number): Matrix {
  const rows = zeros(outputs, inputs);
  for (let row = 0, at = 0; row < outputs; row++, at += 2 + packed[at + 1])
    rows.data.set(packed.subarray(at + 2, at + 2 + packed[at + 1]), row * inputs + packed[at]);
  return transposed(rows);
}

function normalised(graph: GraphBuilder, frames: string, frontEnd: SoundFrontEnd): string {
  const sliding = SlidingNorm.of(frontEnd);
  if (!sliding) return frames;
  const { left, right, floor } = sliding;
  // Pooling runs along the last of three axes, and leaves out what lies beyond the ends.
  const pooled = (op: string, x: string): string => {
    const along = graph.unsqueeze(graph.node('Transpose', [x]), 0);
    const result = graph.node(op, [along], { kernel_shape: [left + 1 + right], pads: [left, right] });
    return graph.node('Transpose', [graph.node('Squeeze', [result, graph.integers([0])])]);
  };
  const atLeast = (x: string, least: number): string => graph.node('Max', [x, graph.scalar(least)]);
  if (frontEnd.sliding === 'mean') {
    const floored = atLeast(frames, floor);
    return graph.node('Sub', [floored, pooled('AveragePool', floored)]);
  }
  const level = pooled('MaxPool', atLeast(graph.node('ReduceMax', [frames], { axes: [1] }), LEAST_LEVEL));
  return atLeast(graph.node('Sub', [frames, level]), -LEVEL_RANGE);
}

function withDeltas(graph: GraphBuilder, frames: string, order: number): string {
  if (order === 0) return frames;
  const filters = deltaFilters(order);
  const taps = filters[0].length;
  const around = unfolded(graph, frames, { offsets: range(taps, -(taps >> 1)), stride: 1, edges: 'repeat' });
  const weights = graph.floats(Float32Array.from(filters.flat()), [filters.length, taps]);
  return graph.node('Flatten', [graph.node('MatMul', [weights, around])], { axis: 1 });
}
