import type { SetName } from '../config.ts';

const SET_WORDS: readonly [SetName, RegExp][] = [
  ['train', /^(train|training|trainset|trn|tr)$/],
  ['cv', /^(cv|dev|devel|devset|development|val|valid|validation|heldout)$/],
  ['test', /^(test|testing|testset|tst|eval|evaluation)$/],
];

/** Runs of letters, in lower case. A capital after a small letter starts a new one. */
export function wordsIn(path: string): string[] {
  return (
    path
      .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []
  );
}

export function setNamedBy(word: string): SetName | undefined {
  return SET_WORDS.find(([, words]) => words.test(word))?.[0];
}

/** The set that a path speaks of. The last word wins, as in Kaldi's `train_cv10`. */
export function setHint(path: string): SetName | undefined {
  return wordsIn(path).map(setNamedBy).findLast(Boolean);
}
