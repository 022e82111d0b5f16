// What sequence training needs beyond frame training: lattices and priors.
import { baseName } from '../files/paths.ts';
import type { ChosenFeatures } from './choose-features.ts';
import { passedOver, type Plan, sourcesOf } from './plan.ts';

/** Under cross entropy, the files of sequence training play no part. */
export function setAsideSequences(plan: Plan): void {
  const entries = plan.undecided().filter(({ offer }) => offer.sequences);
  plan.setAside(entries, 'It is for sequence training. Choose such a criterion to use it.');
}

/** They go by their paths: their keys would take a pass over gigabytes, and the check reports any that are missing. */
export function chooseLattices(plan: Plan, features: ChosenFeatures[]): void {
  const entries = plan.undecided().filter(({ offer }) => offer.sequences === 'lattices');
  const listed = new Set(entries.flatMap(({ offer }) => offer.targets ?? []));
  const sources = sourcesOf(entries.filter(({ path }) => !listed.has(path)));
  for (const set of ['train', 'cv'] as const) {
    if (!features.some((own) => own.set === set && !own.source.offer.sequences)) continue;
    const named = sources.filter(({ hint }) => hint === set);
    const others = sources.filter(
      ({ hint }) => !hint || features.some((own) => own.set === set && own.source.hint === hint),
    );
    const rivals = named.length > 0 ? named : others;
    const chosen = plan.pick(`${set} lattices`, `Which are the lattices of the ${set} set?`, rivals);
    if (chosen) plan.assign(chosen.entries, 'lattices', set);
    plan.setAside(
      rivals.flatMap((rival) => rival.entries),
      passedOver(chosen),
    );
  }
  plan.setAside(entries, 'The train and cv sets have no need of it.');
}

export function chooseClassCounts(plan: Plan): void {
  const rivals = plan.undecided('object').filter(({ path }) => /counts/i.test(baseName(path)));
  const chosen = plan.pick('class counts', 'Which file has the priors?', rivals);
  if (chosen) plan.assign([chosen], 'class-counts', 'all');
  plan.setAside(rivals, passedOver(chosen));
}
