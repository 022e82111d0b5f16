/** What a list of transcripts or a manifest says of one utterance. */
export interface TranscriptEntry {
  /** Of its recording: a key or a path. */
  readonly name: string;
  /** Absent in a list of recordings alone. */
  readonly text?: string;
  /** Its own, where the file has one beside the name. */
  readonly key?: string;
  /** In seconds, if it is a part of the recording. */
  readonly start?: number;
  readonly end?: number;
  /** From 0. */
  readonly channel?: number;
  readonly speaker?: string;
}

/** Fewer labels may all differ by chance. */
const LEAST_DISTINCT = 20;

/** Whether these are more than a word each. Chinese and Thai have no spaces, but their sentences seldom come twice. */
export function areSentences(texts: readonly string[]): boolean {
  if (texts.some((text) => /\s/.test(text))) return true;
  const distinct = new Set(texts.filter((text) => /[^\0-\u0dff]{3}/.test(text)));
  return distinct.size > Math.max(LEAST_DISTINCT, 0.8 * texts.length);
}

/** Whether most words are the one before again, as the names of frames are. */
export function areRuns(texts: readonly string[]): boolean {
  const words = texts.flatMap((text) => text.split(/\s+/));
  return 2 * words.filter((word, i) => word === words[i - 1]).length > words.length;
}
