// Splits a cv set off the training data, so that its figures predict those on new data.
import { Random } from '../../base/random.ts';
import type { Validation } from '../config.ts';
import { readingGroups } from '../index/groups.ts';
import { withoutWeightless } from '../selection.ts';
import { copyGroupsOf } from './copies.ts';
import type { MatchedSet } from './match.ts';
import type { SplitReport } from './report.ts';
import type { Scan } from './scan.ts';

/** With two, the model would learn from one voice. */
const ENOUGH_SPEAKERS = 3;
/** Less than this share of a class's weight is rounding. */
const NOTHING_LEFT = 1e-9;
/** To give every class a place in it, a cv set of speakers may grow to this many times its share. */
const MOST_GROWTH = 3;

export interface Split {
  /** Numbers in the index. */
  readonly cv: Int32Array;
  readonly report: SplitReport;
}

/** What goes to one side as a whole: a speaker, or an utterance with its copies. */
interface Unit {
  readonly number: number;
  utterances: number;
  frames: number;
  /** The weight of each class that it has. */
  readonly classes: Map<number, number>;
}

/** Holds out whole speakers if it can, and else utterances. Nothing, if training can spare none. */
export async function splitOff(set: MatchedSet, scan: Scan, rule: Validation): Promise<Split | undefined> {
  const { families, speakers, names } = copyGroupsOf(set.index, scan);
  const copies = set.index.contextLimit ? 0 : families.filter((first, place) => first !== place).length;
  const splitBy = async (by: SplitReport['by'], reason?: string): Promise<Split | undefined> => {
    const units = by === 'speaker' ? speakers : families;
    const held = await holdOut(set, scan, units, rule, by === 'speaker' && scan.oneLabelEach);
    const heldOut = by === 'speaker' ? Array.from(held, (speaker) => names.get(speaker)).sort() : [];
    const cv = scan.utterances.filter((_, place) => held.has(units[place]));
    return cv.length > 0 ? { cv, report: { by, seed: rule.seed, heldOut, copies, reason } } : undefined;
  };
  if (rule.splitBy !== 'auto' && !set.index.contextLimit)
    return splitBy(rule.splitBy === 'speaker' ? 'speaker' : 'utterance');
  const objection = objectionToSpeakers(scan, speakers);
  if (objection) return splitBy('utterance', objection);
  return (await splitBy('speaker')) ?? splitBy('utterance', 'training can spare no speaker');
}

function objectionToSpeakers({ utterances, facts }: Scan, speakers: Int32Array): string | undefined {
  const known = speakers.filter((speaker) => speaker >= 0);
  if (2 * known.length < speakers.length) return 'the speakers are not known';
  if (new Set(known).size < ENOUGH_SPEAKERS) return 'there are fewer than three speakers';
  const classes = utterances.map((utterance) => facts.get(utterance, 'soleClass'));
  const [firstSpeaker, shared] = [new Map<number, number>(), new Set<number>()];
  classes.forEach((label, place) => {
    if (!firstSpeaker.has(label)) firstSpeaker.set(label, speakers[place]);
    if (label < 0 || firstSpeaker.get(label) !== speakers[place]) shared.add(label);
  });
  const ofOneSpeaker = classes.filter((label) => !shared.has(label)).length;
  return 2 * ofOneSpeaker > classes.length ? 'the speakers are the classes' : undefined;
}

/**
 * Takes units in the seed's order until it has their share. It passes over one that has the last of a class, or
 * that would leave training under half of the data. `units` has each utterance's, or −1 if it must stay.
 */
async function holdOut(
  set: MatchedSet,
  scan: Scan,
  units: Int32Array,
  { seed, share }: Validation,
  wantsEveryClass: boolean,
): Promise<Set<number>> {
  const { histogram } = scan;
  const total = scan.utterances.length;
  const { places, count } = inDrawnOrder(units, seed);
  const held = new Set<number>();
  const left = histogram.slice();
  const lacking = new Set(
    wantsEveryClass ? [...histogram.keys()].filter((label) => histogram[label] > 0) : [],
  );
  let [utterances, frames] = [0, 0];
  for await (const unit of unitsAt(places, units, set, scan)) {
    // A speaker with a few utterances is no cv set.
    const isFull = held.size >= Math.max(1, Math.round(count * share)) && 2 * utterances >= share * total;
    if (isFull && lacking.size === 0) break;
    const classes = [...unit.classes];
    if (isFull && !classes.some(([label]) => lacking.has(label))) continue;
    const mostUtterances = total * Math.min(0.5, isFull ? MOST_GROWTH * share : 1);
    if (utterances + unit.utterances > mostUtterances || frames + unit.frames > scan.frames / 2) continue;
    if (classes.some(([label, weight]) => left[label] - weight <= NOTHING_LEFT * histogram[label])) continue;
    held.add(unit.number);
    utterances += unit.utterances;
    frames += unit.frames;
    for (const [label, weight] of classes) {
      left[label] -= weight;
      lacking.delete(label);
    }
  }
  return held;
}

/** The places of the utterances that have a unit, with the units in random order, and how many units there are. */
function inDrawnOrder(units: Int32Array, seed: number): { places: Int32Array; count: number } {
  const places = units.map((_, place) => place).filter((place) => units[place] >= 0);
  const numbers = new Int32Array(units.length).fill(-1);
  let count = 0;
  for (const place of places) if (numbers[units[place]] < 0) numbers[units[place]] = count++;
  const rank = new Random(seed, 'validation').permutation(count);
  const codes = Float64Array.from(places, (place) => rank[numbers[units[place]]] * units.length + place);
  return { places: Int32Array.from(codes.sort(), (code) => code % units.length), count };
}

/** Reads the labels of the units only as far as they are asked for. */
async function* unitsAt(
  places: Int32Array,
  units: Int32Array,
  set: MatchedSet,
  scan: Scan,
): AsyncGenerator<Unit, void> {
  let unit: Unit | undefined;
  let next = 0;
  const utterances = places.map((place) => scan.utterances[place]);
  for (const group of readingGroups(set, utterances)) {
    for (const [i, selected] of (await set.select(group)).entries()) {
      const number = units[places[next++]];
      if (unit?.number !== number) {
        if (unit) yield unit;
        unit = { number, utterances: 0, frames: 0, classes: new Map() };
      }
      unit.utterances++;
      unit.frames += set.lengths[group[i]];
      const { frames, labels } = withoutWeightless(selected);
      const { starts, classes, weights } = labels;
      for (const t of frames) {
        for (let item = starts[t]; item < starts[t + 1]; item++) {
          if (weights[item] > 0)
            unit.classes.set(classes[item], (unit.classes.get(classes[item]) ?? 0) + weights[item]);
        }
      }
    }
  }
  if (unit) yield unit;
}
