// What sequence training needs beyond frame training: lattices and priors.
import { baseName } from '../files/paths.ts';
import type { ChosenFeatures } from './choose-features.ts';
import { passedOver, type Sorting, sourcesOf } from './sorting.ts';

/** Under cross entropy, the files of sequence training play no part. */
export function setAsideSequences(sorting: Sorting): void {
  const entries = sorting.undecided().filter(({ offer }) => offer.sequences);
  sorting.setAside(entries, 'It is for sequence training. Choose such a criterion to use it.');
}

/** They go by their paths: their keys would take a pass over gigabytes, and the check reports any that are missing. */
export function chooseLattices(sorting: Sorting, features: ChosenFeatures[]): void {
  const entries = sorting.undecided().filter(({ offer }) => offer.sequences === 'lattices');
  const listed = new Set(entries.flatMap(({ offer }) => offer.targets ?? []));
  const sources = sourcesOf(entries.filter(({ path }) => !listed.has(path)));
  for (const set of ['train', 'cv'] as const) {
    if (!features.some((own) => own.set === set && !own.source.offer.sequences)) continue;
    const named = sources.filter(({ hint }) => hint === set);
    const others = sources.filter(
      ({ hint }) => !hint || features.some((own) => own.set === set && own.source.hint === hint),
    );
    const rivals = named.length > 0 ? named : others;
    const chosen = sorting.pick(`${set} lattices`, `Which are the lattices of the ${set} set?`, rivals);
    if (chosen) sorting.assign(chosen.entries, 'lattices', set);
    sorting.setAside(
      rivals.flatMap((rival) => rival.entries),
      passedOver(chosen),
    );
  }
  sorting.setAside(entries, 'The train and cv sets have no need of it.');
}

export function chooseClassCounts(sorting: Sorting): void {
  const rivals = sorting.undecided('object').filter(({ path }) => /counts/i.test(baseName(path)));
  const chosen = sorting.pick('class counts', 'Which file has the priors?', rivals);
  if (chosen) sorting.assign([chosen], 'class-counts', 'all');
  sorting.setAside(rivals, passedOver(chosen));
}
