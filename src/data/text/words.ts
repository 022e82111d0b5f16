import type { TextOptions } from './options.ts';

const TAG = /\[[^[\]]*\]|<[^<>]*>/g;
/** Soft hyphens, marks of direction and the like. The two joiners are part of Persian and Indic spelling. */
const INVISIBLE = /(?![\u200c\u200d])\p{Cf}/gu;
/** All but an apostrophe, or Catalan's raised dot, between two letters. */
const PUNCTUATION = /(?!(?<=[\p{L}\p{M}])['·]\p{L})\p{P}/gu;
/** These scripts have no spaces, and are scored by the character. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]\p{M}*/gu;

/** The words of a transcript, as they are learnt and scored. */
export function wordsOf(transcript: string, options: TextOptions): string[] {
  let text = transcript.replaceAll('\u200b', ' ').replace(INVISIBLE, '').normalize(options.unicode);
  text = inCase(text, options).normalize(options.unicode);
  if (options.stripTags) text = text.replace(TAG, ' ');
  text = text.replace(UNSPACED, ' $& ');
  if (options.stripPunctuation) text = text.replaceAll('’', "'").replace(PUNCTUATION, ' ');
  return text.match(/\S+/g) ?? [];
}

export function inCase(text: string, options: TextOptions): string {
  if (options.case === 'keep') return text;
  // The small form of Turkish İ would be i with a second dot.
  return options.case === 'upper' ? text.toUpperCase() : text.replaceAll('İ', 'i').toLowerCase();
}

/** A corpus in capitals stays so, and so a recogniser's output can be scored against it as it is. */
export function usualCase(transcripts: Iterable<string>): 'lower' | 'upper' {
  let hasCapitals = false;
  for (const transcript of transcripts) {
    const text = transcript.replace(TAG, '');
    if (/\p{Ll}/u.test(text)) return 'lower';
    hasCapitals ||= /\p{Lu}/u.test(text);
  }
  return hasCapitals ? 'upper' : 'lower';
}
