// Pairs labels' names with utterances' names. Names are numbered by `Keys`: maps of them would take 1 kB an utterance.
import { baseName, keyOf, TailIndex, withoutEnding } from '../files/paths.ts';
import { Columns } from '../index/columns.ts';
import { Keys } from '../index/keys.ts';

type Pair = [label: string, utterance: string];

/**
 * A pair is equal, or else each shares a longer tail with the other than with any third: TIMIT has 630 files called
 * sa1, and only their folders tell them apart. No utterance may be named twice.
 */
export function* pairByTails(
  labels: Iterable<string>,
  utteranceNames: Iterable<string>,
): Generator<Pair, void> {
  const utterances = [...utteranceNames];
  const known = new Keys();
  for (const name of utterances) known.add(name);
  const taken = new Uint8Array(utterances.length);
  const loose: string[] = [];
  for (const name of labels) {
    const number = known.find(name);
    if (number < 0) loose.push(name);
    else {
      taken[number] = 1;
      yield [name, name];
    }
  }
  if (loose.length > 0)
    yield* pairByBaseNames(
      loose,
      utterances.filter((_, number) => !taken[number]),
    );
}

function bare(label: string): string {
  return withoutEnding(label.replaceAll('\\', '/'));
}

/** A CTM cannot hold a space, so it names a file by its key, which has _ for one. */
function baseKey(path: string): string {
  return keyOf(baseName(path));
}

/** Most names have no rival, and need no look at their folders. */
function* pairByBaseNames(labels: string[], utterances: string[]): Generator<Pair, void> {
  const bases = new Keys();
  const uses = new Columns({ labels: Int32Array, utterances: Int32Array, utterance: Int32Array });
  const utteranceBases = utterances.map((name, utterance) => {
    const base = bases.add(baseKey(name));
    uses.set(base, { utterances: uses.get(base, 'utterances') + 1, utterance });
    return base;
  });
  const labelBases = labels.map((name) => bases.find(baseKey(bare(name))));
  for (const base of labelBases) if (base >= 0) uses.set(base, { labels: uses.get(base, 'labels') + 1 });
  const pairings = (base: number): number => uses.get(base, 'labels') * uses.get(base, 'utterances');
  for (const [label, base] of labelBases.entries())
    if (pairings(base) === 1) yield [labels[label], utterances[uses.get(base, 'utterance')]];
  yield* pairByFolders(
    labels.filter((_, label) => pairings(labelBases[label]) > 1),
    utterances.filter((_, utterance) => pairings(utteranceBases[utterance]) > 1),
  );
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
