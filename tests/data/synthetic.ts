import { range } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { archiveOf, open } from './support.ts';

/** Frames of noise between −1 and 1. The same name gives the same frames. */
export function noise(name, frames = 4, width = 3) {
  const random = new Random(1, String(name));
  return range(frames).map(() => range(width).map(() => Math.fround(2 * random.uniform() - 1)));
}

/** The files of utterances `{ key, labels, rows?, speaker?, original? }`, and their roles. */
export async function setOf(utterances, set = 'train') {
  const lines = (field) =>
    utterances
      .flatMap((one) => (one[field] === undefined ? [] : `${one.key} ${[one[field]].flat().join(' ')}\n`))
      .join('');
  const byRole = Object.entries({
    features: await archiveOf(utterances.map(({ key, rows }) => [key, rows ?? noise(key)])),
    labels: lines('labels'),
    utt2spk: lines('speaker'),
    utt2uniq: lines('original'),
  }).filter(([, content]) => content.length > 0);
  return {
    roles: Object.fromEntries(
      byRole.map(([role]) => [set === 'train' ? role : `${set} ${role}`, `${set}.${role}`]),
    ),
    contents: Object.fromEntries(byRole.map(([role, content]) => [`${set}.${role}`, content])),
  };
}

/** Opens `{ train, cv?, test? }` with the default settings, and those given. */
export async function openSets(sets, settings = {}) {
  const made = await Promise.all(Object.entries(sets).map(([set, utterances]) => setOf(utterances, set)));
  const [roles, contents] = ['roles', 'contents'].map((part) =>
    Object.assign({}, ...made.map((one) => one[part])),
  );
  return open(roles, contents, { validation: {}, ...settings });
}

/** Utterances `u0`, `u1`… of two classes in turn, with whatever `more` gives each. */
export const utterancesOf = (count, more = (_u) => ({})) =>
  range(count).map((u) => ({ key: `u${u}`, labels: u % 2, ...more(u) }));
