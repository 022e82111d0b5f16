// Which utterances each source of labels is for.
import { getOrInsert } from '../../base/lists.ts';
import { folderOf, keysOf } from '../files/paths.ts';
import { NameIndex } from '../importers/pairing.ts';
import { sharedCount, type Source } from './sorting.ts';

export class Coverage {
  /** For each source of labels, the names that features have for its utterances. */
  readonly #covered = new Map<Source, Set<string>>();

  /** `recordingOf` gives the recording that a segment's key lies in. */
  constructor(
    features: readonly Source[],
    labels: readonly Source[],
    recordingOf: ReadonlyMap<string, string>,
  ) {
    const [byKey, byTails] = [new Map<Source, Map<string, string>>(), new Map<Source, NameIndex>()];
    for (const source of labels) {
      // Tables that each have features and labels may number their rows alike, and say nothing of one another.
      const others = features.filter(
        ({ path, offer }) => path !== source.path && !(offer.selfLabelled && source.offer.features),
      );
      const names = new Set([...source.names].map((name) => recordingOf.get(name) ?? name));
      const covered = new Set<string>();
      for (const other of others) {
        if (source.offer.byKey && other.offer.byKey) {
          for (const key of names) if (other.names.has(key)) covered.add(key);
        } else if (source.offer.byKey) {
          const files = getOrInsert(byKey, other, () => namesByKey(other));
          for (const key of names) if (files.has(key)) covered.add(files.get(key)!);
        } else {
          const index = getOrInsert(byTails, other, () => new NameIndex(other.names));
          for (const [, name] of index.pair(names)) covered.add(name);
        }
      }
      const partner = covered.size === 0 ? partnerOf(source, others) : undefined;
      this.#covered.set(source, new Set(partner?.names ?? covered));
    }
  }

  of(labels: Source): ReadonlySet<string> {
    return this.#covered.get(labels)!;
  }

  /** A few equal names, such as 1 and 2, can be chance. */
  joins(labels: Source, features: Source): boolean {
    const shared = labels.path === features.path ? 0 : sharedCount(this.of(labels), features.names);
    return shared > 0 && 10 * shared >= Math.min(labels.names.size, features.names.size);
  }
}

/** Of features whose names are paths. */
function namesByKey({ names }: Source): Map<string, string> {
  const paths = [...names];
  return new Map(keysOf(paths).map((key, i) => [key, paths[i]]));
}

/** y_train.npy belongs to X_train.npy, since they lie together, name one set and have as many rows. */
function partnerOf(labels: Source, features: readonly Source[]): Source | undefined {
  if (labels.offer.rows === undefined || labels.names.size > 1) return undefined;
  const alike = features.filter(({ offer, names }) => offer.rows === labels.offer.rows && names.size === 1);
  const named = alike.filter(({ hint }) => hint === labels.hint);
  const near = named.filter(({ path }) => folderOf(path) === folderOf(labels.path));
  return [near, named, alike].find((candidates) => candidates.length === 1)?.[0];
}
