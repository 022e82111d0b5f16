// What a frame sounds like: a pause, or the start, middle or end of a token.
import { BLANK } from '../../data/text/vocabulary.ts';
import { ANY } from './anchors.ts';

export const STATES = 3;

/**
 * That of a token's start, in a word of `length` tokens. Those of its middle and end follow. A token that is a word
 * by itself, such as a letter that is spelt out, is a sound of its own.
 */
export function kindOf(token: number, length: number): number {
  return STATES * (2 * token + (length === 1 ? 1 : 0));
}

export const PAUSE = kindOf(BLANK, 0);

export function isAnySpeech(kind: number): boolean {
  return kind - (kind % STATES) === kindOf(ANY, 1);
}
