// The HMM's pdfs, by number: one for a pause, and one each for the start, middle and end of a token.
import { BLANK } from '../../data/text/vocabulary.ts';
import { ANY } from './anchors.ts';

export const STATES = 3;

/**
 * The pdf of a token's start, in a word of `length` tokens. Those of its middle and end follow. A token that is a word
 * by itself, such as a letter that is spelt out, is a sound of its own.
 */
export function pdfOf(token: number, length: number): number {
  return STATES * (2 * token + (length === 1 ? 1 : 0));
}

export const PAUSE = pdfOf(BLANK, 0);

export function isAnySpeech(pdf: number): boolean {
  return pdf - (pdf % STATES) === pdfOf(ANY, 1);
}
