// Pairs labels' names with utterances' names. Names are numbered by `Keys`: maps of them would take 1 kB an utterance.
import { groupBy } from '../../base/lists.ts';
import { baseName, keyOf, TailIndex, withoutEnding } from '../files/paths.ts';
import { Keys } from '../index/keys.ts';

type Pair = [label: string, utterance: string];

/** The names of some utterances, none of them twice. Pairing a file of labels with them costs only its own size. */
export class NameIndex {
  readonly #names: string[];
  readonly #known = new Keys();
  #namesakes?: Namesakes;

  constructor(names: Iterable<string>) {
    this.#names = [...names];
    for (const name of this.#names) this.#known.add(name);
  }

  /**
   * A pair is equal, or else each shares a longer tail with the other than with any third: TIMIT has 630 files called
   * sa1, and only their folders tell them apart.
   */
  *pair(labels: Iterable<string>): Generator<Pair, void> {
    const taken = new Set<number>();
    const loose: string[] = [];
    for (const name of labels) {
      const number = this.#known.find(name);
      if (number < 0) loose.push(name);
      else {
        taken.add(number);
        yield [name, name];
      }
    }
    if (loose.length > 0) yield* this.#pairByBaseNames(loose, taken);
  }

  /** Most names have no rival, and need no look at their folders. */
  *#pairByBaseNames(labels: string[], taken: ReadonlySet<number>): Generator<Pair, void> {
    const { bases, first, next } = (this.#namesakes ??= namesakesOf(this.#names));
    const labelBases = labels.map((name) => bases.find(baseKey(bare(name))));
    const counts = new Map<number, number>();
    for (const base of labelBases) counts.set(base, (counts.get(base) ?? 0) + 1);
    const rivals = new Map<number, number[]>();
    for (const [label, base] of labelBases.entries()) {
      if (base < 0 || rivals.has(base)) continue;
      const free: number[] = [];
      for (let number = first[base]; number >= 0; number = next[number])
        if (!taken.has(number)) free.push(number);
      if (free.length === 1 && counts.get(base) === 1) yield [labels[label], this.#names[free[0]]];
      else rivals.set(base, free);
    }
    yield* pairByFolders(
      labels.filter((_, label) => rivals.get(labelBases[label])?.length),
      Array.from(Int32Array.from([...rivals.values()].flat()).sort(), (number) => this.#names[number]),
    );
  }
}

/** The utterances of each base name, as linked lists that end in −1. */
interface Namesakes {
  readonly bases: Keys;
  readonly first: Int32Array;
  readonly next: Int32Array;
}

function namesakesOf(names: readonly string[]): Namesakes {
  const bases = new Keys();
  const [first, next] = [new Int32Array(names.length).fill(-1), new Int32Array(names.length)];
  names.forEach((name, number) => {
    const base = bases.add(baseKey(name));
    next[number] = first[base];
    first[base] = number;
  });
  return { bases, first, next };
}

/** Pairs any few utterances with the same many labels, at the cost of the utterances alone. */
export function pairerWith(labels: readonly string[]): (utterances: readonly string[]) => Iterable<Pair> {
  const [all, byBase] = [new Set(labels), groupBy(labels, (label) => baseKey(bare(label)))];
  return (utterances) => {
    const namesakes = [...new Set(utterances.map(baseKey))].flatMap((base) => byBase.get(base) ?? []);
    const candidates = new Set([...namesakes, ...utterances.filter((name) => all.has(name))]);
    return new NameIndex(new Set(utterances)).pair(candidates);
  };
}

function bare(label: string): string {
  return withoutEnding(label.replaceAll('\\', '/'));
}

/** A CTM cannot hold a space, so it names a file by its key, which has _ for one. */
function baseKey(path: string): string {
  return keyOf(baseName(path));
}

function* pairByFolders(labels: string[], utterances: string[]): Generator<Pair, void> {
  const written = new Map<string, string>();
  for (const name of labels)
    if (!written.has(bare(name)) || name.endsWith('.lab')) written.set(bare(name), name);
  const [labelIndex, utteranceIndex] = [new TailIndex([...written.keys()]), new TailIndex(utterances)];
  const only = (index: TailIndex, path: string): string | undefined => {
    const { paths } = index.best(path);
    return paths.length === 1 ? paths[0] : undefined;
  };
  for (const utterance of utterances) {
    const label = only(labelIndex, utterance);
    if (label !== undefined && only(utteranceIndex, label) === utterance)
      yield [written.get(label)!, utterance];
  }
}
