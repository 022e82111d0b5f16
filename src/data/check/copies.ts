// Which utterances are the same speech, and which speakers the same person.
import { countWhile } from '../../base/lists.ts';
import { Keys } from '../index/keys.ts';
import type { SetIndex } from '../index/set-index.ts';
import type { MatchedSet } from './match.ts';
import type { Scan } from './scan.ts';

/** How Kaldi and Lhotse mark the keys and speakers of copies at another speed. */
const SPEED_MARK = /(?<=^|\/)sp\d\.\d+-|_sp\d\.\d+$/g;
/** Two rows of a table that agree in this many digits are no coincidence. */
const TELLING_DIGITS = 10;
const FLOAT_DIGITS = 7;
const FINEST_SCALE = 10 ** FLOAT_DIGITS;

/** Whether a row holds so little, as a few small counts or categories do, that another may equal it by chance. */
export function mayCoincide(row: Float32Array): boolean {
  let digits = 0;
  for (let i = 0; i < row.length && digits < TELLING_DIGITS; i++) {
    const size = Math.abs(row[i]);
    let scale = 1;
    while (scale < FINEST_SCALE && Math.fround(Math.round(size * scale) / scale) !== size) scale *= 10;
    digits += scale < FINEST_SCALE ? Math.log10(1 + size * scale) : FLOAT_DIGITS;
  }
  return digits < TELLING_DIGITS;
}

/** The key of the utterance that this one was made from, or its own. Ready-made examples give it as their speaker. */
function originalOf(index: SetIndex, utterance: number): string {
  const stated = index.originalOf(utterance) ?? (index.contextLimit && index.speakerOf(utterance));
  return (stated ?? index.keys.get(utterance)).replace(SPEED_MARK, '');
}

/** The speaker, whatever the speed. */
export function personOf(index: SetIndex, utterance: number): string | undefined {
  return index.contextLimit ? undefined : index.speakerOf(utterance)?.replace(SPEED_MARK, '');
}

/** The utterances of a scan, sorted into what must stay on one side of a split. Arrays follow the scan's list. */
export interface CopyGroups {
  /** For each utterance, the place of the first of its copies. */
  readonly families: Int32Array;
  /** For each utterance, a number in `names`, or −1. All of a family have the same. */
  readonly speakers: Int32Array;
  readonly names: Keys;
}

export function copyGroupsOf(index: SetIndex, scan: Scan): CopyGroups {
  const { utterances } = scan;
  const names = new Keys();
  const speakers = utterances.map((utterance) => {
    const name = personOf(index, utterance);
    return name === undefined ? -1 : names.add(name);
  });
  const [families, people] = [new Partition(utterances.length), new Partition(names.size)];
  const [originals, firstOfOriginal] = [new Keys(), new Int32Array(utterances.length).fill(-1)];
  const contents = new Contents(scan);
  utterances.forEach((utterance, place) => {
    const original = originals.add(originalOf(index, utterance));
    if (firstOfOriginal[original] < 0) firstOfOriginal[original] = place;
    const first = firstOfOriginal[original];
    families.join(first, place);
    // Augmentation often renames the speaker of a copy.
    if (speakers[first] >= 0 && speakers[place] >= 0) people.join(speakers[first], speakers[place]);
    // Examples are single frames, and equal ones do not make their utterances the same.
    if (!index.contextLimit) families.join(contents.placeOf(scan.facts.get(utterance, 'content')), place);
  });
  // Equal features do not join speakers, or one silent file of each would join all. They go with one of them.
  const ofFamily = new Int32Array(utterances.length).fill(-1);
  speakers.forEach((speaker, place) => {
    if (speaker < 0) return;
    const [family, person] = [families.firstOf(place), people.firstOf(speaker)];
    const other = ofFamily[family];
    if (other < 0 || (other !== person && names.get(person) < names.get(other))) ofFamily[family] = person;
  });
  const firsts = utterances.map((_, place) => families.firstOf(place));
  return { families: firsts, speakers: firsts.map((family) => ofFamily[family]), names };
}

/** Gives, for an utterance of another set, the key of a copy of it in this one. */
export function copyFinder(
  { index, lengths }: MatchedSet,
  scan: Scan,
): (other: SetIndex, utterance: number, content: number) => string | undefined {
  const contents = new Contents(scan);
  const [originals, derived] = [new Keys(), [] as number[]];
  for (const utterance of scan.utterances) {
    const original = originalOf(index, utterance);
    if (original !== index.keys.get(utterance)) derived[originals.add(original)] = utterance;
  }
  return (other, utterance, content) => {
    const original = originalOf(other, utterance);
    // A key alone proves nothing: two tables may both number their rows from 1.
    const source = original === other.keys.get(utterance) ? -1 : index.keys.find(original);
    const copy: number | undefined =
      scan.utterances[contents.placeOf(content)] ??
      derived[originals.find(original)] ??
      (lengths[source] > 0 && !index.isSkipped(source) ? source : undefined);
    return copy === undefined ? undefined : index.keys.get(copy);
  };
}

/** Finds utterances by the digests of their features. A `Map` would take four times the memory. */
class Contents {
  readonly #sorted: Float64Array;
  readonly #places: Int32Array;

  constructor({ utterances, facts }: Scan) {
    const digests = Float64Array.from(utterances, (utterance) => facts.get(utterance, 'content'));
    this.#sorted = digests.toSorted();
    this.#places = new Int32Array(digests.length);
    digests.forEach((content, place) => (this.#places[this.#rankOf(content)] = place));
  }

  /** The place in the scan's list of one utterance with this content, always the same, or −1. */
  placeOf(content: number): number {
    const rank = this.#rankOf(content);
    return this.#sorted[rank] === content ? this.#places[rank] : -1;
  }

  #rankOf(content: number): number {
    return countWhile(this.#sorted, (other) => other < content);
  }
}

/** Disjoint sets of numbers, each known by its lowest. */
class Partition {
  readonly #parents: Int32Array;

  constructor(size: number) {
    this.#parents = new Int32Array(size).map((_, item) => item);
  }

  firstOf(item: number): number {
    const parents = this.#parents;
    while (parents[item] !== item) item = parents[item] = parents[parents[item]];
    return item;
  }

  join(a: number, b: number): void {
    const [x, y] = [this.firstOf(a), this.firstOf(b)];
    this.#parents[Math.max(x, y)] = Math.min(x, y);
  }
}
