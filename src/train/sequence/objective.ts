// The sequence criteria: forward and backward over a trellis, in float64 and in the log domain.
import { carve } from '../../base/slab.ts';
import { framesOf, type Trellis } from '../../data/sequence/trellis.ts';
import { logAdd } from '../../decoding/log-add.ts';
import type { Criterion } from '../criterion.ts';

/** With less posterior than this, the reference counts as missing from the lattice. */
const LEAST_POSTERIOR = 1e-20;

export interface LatticePass {
  /** Summed over the frames. Higher is better. */
  readonly objective: number;
  /** By slot: minus the objective's derivative by the scaled log-likelihood, which is the gradient at the softmax's input. */
  readonly gradients: Float64Array;
}

interface Sums {
  /** By arc. */
  readonly scores: Float64Array;
  /** By state: the log of the summed scores of the paths from the start, and to the end. */
  readonly alpha: Float64Array;
  readonly beta: Float64Array;
  readonly total: number;
}

/** `likelihoods` has the log-likelihood of each slot. The trellis's weight is left to the caller. */
export function forwardBackward(
  trellis: Trellis,
  likelihoods: Float64Array,
  criterion: Criterion,
): LatticePass {
  const scores = carve(Float64Array, likelihoods.length);
  for (let slot = 0; slot < scores.length; slot++) scores[slot] = criterion.acousticScale * likelihoods[slot];
  const isMmi = criterion.kind === 'mmi' || criterion.kind === 'bmmi';
  return (isMmi ? mutualInformation : expectedAccuracy)(trellis, scores, criterion);
}

function mutualInformation(trellis: Trellis, scores: Float64Array, criterion: Criterion): LatticePass {
  const { firstSlot, pdfs, phones } = trellis;
  if (criterion.kind === 'bmmi') {
    const silence = new Set(criterion.silencePhones);
    forEachSlot(trellis, (slot, reference) => {
      if (phones[slot] !== phones[reference] && !silence.has(phones[slot])) scores[slot] += criterion.boost;
    });
  }
  const sums = sumPaths(trellis, scores);
  const gradients = spread(trellis, (arc) => posteriorOf(trellis, sums, arc));
  let objective = -sums.total;
  for (let t = 0; t < framesOf(trellis); t++) {
    const [reference, end] = [firstSlot[t], firstSlot[t + 1]];
    let posterior = 0;
    for (let slot = reference; slot < end; slot++)
      if (pdfs[slot] === pdfs[reference]) posterior += gradients[slot];
    if (criterion.dropFrames && posterior < LEAST_POSTERIOR) gradients.fill(0, reference, end);
    else gradients[reference] -= 1;
    objective += scores[reference];
  }
  return { objective, gradients };
}

function expectedAccuracy(trellis: Trellis, slotScores: Float64Array, criterion: Criterion): LatticePass {
  const { from, to, states } = trellis;
  const sums = sumPaths(trellis, slotScores);
  const { scores, alpha, beta } = sums;
  const correct = sumAlongArcs(trellis, correctSlots(trellis, criterion));
  // By state: the expected number of correct frames before it, and after it.
  const [before, after] = [carve(Float64Array, states), carve(Float64Array, states)];
  for (let arc = 0; arc < from.length; arc++)
    before[to[arc]] +=
      Math.exp(alpha[from[arc]] + scores[arc] - alpha[to[arc]]) * (before[from[arc]] + correct[arc]);
  for (let arc = from.length - 1; arc >= 0; arc--)
    after[from[arc]] +=
      Math.exp(beta[to[arc]] + scores[arc] - beta[from[arc]]) * (after[to[arc]] + correct[arc]);
  const objective = before[states - 1];
  const gradients = spread(
    trellis,
    (arc) =>
      posteriorOf(trellis, sums, arc) * (objective - before[from[arc]] - correct[arc] - after[to[arc]]),
  );
  return { objective, gradients };
}

function correctSlots(trellis: Trellis, { kind, silencePhones, oneSilenceClass }: Criterion): Float64Array {
  const { phones } = trellis;
  const units = kind === 'smbr' ? trellis.pdfs : phones;
  const silence = new Set(silencePhones);
  const correct = carve(Float64Array, phones.length);
  forEachSlot(trellis, (slot, reference) => {
    const [matches, isSilent] = [units[slot] === units[reference], silence.has(phones[slot])];
    correct[slot] = Number(
      oneSilenceClass ? matches || (isSilent && silence.has(phones[reference])) : matches && !isSilent,
    );
  });
  return correct;
}

function forEachSlot({ firstSlot }: Trellis, visit: (slot: number, reference: number) => void): void {
  for (let t = 1; t < firstSlot.length; t++)
    for (let slot = firstSlot[t - 1]; slot < firstSlot[t]; slot++) visit(slot, firstSlot[t - 1]);
}

function sumPaths(trellis: Trellis, slotScores: Float64Array): Sums {
  const { from, to, graphCosts, states } = trellis;
  const scores = sumAlongArcs(trellis, slotScores);
  const [alpha, beta] = [
    carve(Float64Array, states).fill(-Infinity, 1),
    carve(Float64Array, states).fill(-Infinity, 0, -1),
  ];
  for (let arc = 0; arc < from.length; arc++) {
    scores[arc] -= graphCosts[arc];
    alpha[to[arc]] = logAdd(alpha[to[arc]], alpha[from[arc]] + scores[arc]);
  }
  for (let arc = from.length - 1; arc >= 0; arc--)
    beta[from[arc]] = logAdd(beta[from[arc]], beta[to[arc]] + scores[arc]);
  return { scores, alpha, beta, total: alpha[states - 1] };
}

function posteriorOf({ from, to }: Trellis, { scores, alpha, beta, total }: Sums, arc: number): number {
  return Math.exp(alpha[from[arc]] + scores[arc] + beta[to[arc]] - total);
}

function sumAlongArcs({ from, firstOfArc, slots }: Trellis, bySlot: Float64Array): Float64Array {
  const sums = carve(Float64Array, from.length);
  for (let arc = 0; arc < sums.length; arc++) {
    let sum = 0;
    for (let i = firstOfArc[arc]; i < firstOfArc[arc + 1]; i++) sum += bySlot[slots[i]];
    sums[arc] = sum;
  }
  return sums;
}

/** By slot: the sum of the values of the arcs that pass through it. */
function spread({ from, firstOfArc, slots, pdfs }: Trellis, valueOf: (arc: number) => number): Float64Array {
  const sums = carve(Float64Array, pdfs.length);
  for (let arc = 0; arc < from.length; arc++) {
    const value = valueOf(arc);
    for (let i = firstOfArc[arc]; i < firstOfArc[arc + 1]; i++) sums[slots[i]] += value;
  }
  return sums;
}
