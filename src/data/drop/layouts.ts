// What well-known corpora keep beside their data, and what would otherwise read as more of it.
import { groupsOf } from '../../base/lists.ts';
import { baseName, commonFolder, folderOf, NOISE_FOLDER } from '../files/paths.ts';
import type { Entry, Sorting } from './sorting.ts';

const COMMON_VOICE = /^(validated|invalidated|other|reported|clip_durations|(un)?validated_sentences)\.tsv$/;
const LIBRISPEECH = /^(SPEAKERS|CHAPTERS|BOOKS)\.TXT$/;
const NOISE = /(^|\/)(background[\W_]?)?noises?\/$/i;

/** Done before any of them is read: Common Voice's lists run to millions of rows. */
export function setAsideExtras(sorting: Sorting): void {
  const named = (entries: readonly Entry[], name: RegExp): Entry[] =>
    entries.filter(({ path }) => name.test(baseName(path)));
  for (const beside of groupsOf(sorting.entries, ({ path }) => folderOf(path))) {
    const [used] = [...named(beside, /^train\.tsv$/), ...named(beside, /^validated\.tsv$/)].filter(
      ({ format }) => format === 'manifest',
    );
    for (const extra of used ? named(beside, COMMON_VOICE).filter((entry) => entry !== used) : [])
      Object.assign(extra, {
        fault: undefined,
        reason: `Common Voice is read through ${used.path} and its like.`,
      });
    for (const cuts of named(beside, /cuts.*\.jsonl/)) {
      const parts = named(beside, /(recordings|supervisions).*\.jsonl/).filter(
        ({ hint }) => hint === cuts.hint,
      );
      sorting.setAside(parts, `${cuts.path} has the same utterances.`);
    }
  }
  sorting.setAside(named(sorting.entries, LIBRISPEECH), 'It describes the corpus.');
}

/** A folder called noise may be a class, but not where it has no other class beside it. */
export function chooseNoise(sorting: Sorting): void {
  const recordings = sorting.undecided('recording');
  const inFolder = (name: RegExp): Entry[] =>
    recordings.filter(({ members }) => name.test(commonFolder(members)));
  const [marked, named] = [inFolder(NOISE_FOLDER), inFolder(NOISE)];
  const others = recordings.filter((entry) => !marked.includes(entry) && !named.includes(entry));
  if (others.length === 0 && !sorting.entries.some(({ offer }) => offer.targets)) return;
  const isAlone = others.every(({ hint }) => hint) || sorting.entries.some(({ offer }) => offer.sentences);
  sorting.assign([...marked, ...named.filter(({ hint }) => isAlone && !hint)], 'noise', 'all');
}
