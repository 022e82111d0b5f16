// The forms in which a recording's words are written.
import { ctmLine, type TimedLabel } from '../spans.ts';

export const TRANSCRIPT_FORMATS = {
  text: { name: 'Text', ending: '.txt' },
  ctm: { name: 'CTM', ending: '.ctm' },
  srt: { name: 'SRT', ending: '.srt' },
  vtt: { name: 'WebVTT', ending: '.vtt' },
} as const;
export type TranscriptFormat = keyof typeof TRANSCRIPT_FORMATS;

/** A subtitle has one line, and ends at a pause. */
const CUE = { characters: 42, seconds: 6, pause: 0.8 };
/** It stays this much longer than its last word, to be read. */
const LINGER_SECONDS = 0.5;
const BETWEEN_UNSPACED =
  /(?<=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]) (?=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])/gu;

/** In seconds. */
export interface Transcript {
  readonly key: string;
  readonly duration: number;
  readonly words: readonly TimedLabel[];
}

/** Text and CTM can be joined end to end; subtitles are of one recording. */
export function formatTranscript(transcript: Transcript, format: TranscriptFormat): string {
  const { key, words } = transcript;
  if (format === 'text') return `${[key, ...words.map(({ name }) => name)].join(' ')}\n`;
  if (format === 'ctm') return words.map((word) => ctmLine(key, word)).join('');
  const cues = cuesOf(transcript).map(({ start, end, name }, i) => {
    const times = `${clock(start)} --> ${clock(end)}`;
    if (format === 'srt') return `${i + 1}\n${times.replaceAll('.', ',')}\n${name}\n\n`;
    return `${times}\n${name.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}\n\n`;
  });
  return (format === 'vtt' ? 'WEBVTT\n\n' : '') + cues.join('');
}

function cuesOf({ words, duration }: Transcript): TimedLabel[] {
  const cues: TimedLabel[] = [];
  for (const word of words) {
    const cue = cues.at(-1);
    const name = `${cue?.name} ${word.name}`.replace(BETWEEN_UNSPACED, '');
    const fits =
      cue &&
      name.length <= CUE.characters &&
      word.end - cue.start <= CUE.seconds &&
      word.start - cue.end < CUE.pause;
    if (fits) cues[cues.length - 1] = { start: cue.start, end: word.end, name };
    else cues.push(word);
  }
  return cues.map((cue, i) => ({
    ...cue,
    end: Math.min(cue.end + LINGER_SECONDS, cues[i + 1]?.start ?? duration),
  }));
}

function clock(seconds: number): string {
  const ms = Math.round(1000 * seconds);
  return String(Math.floor(ms / 3_600_000)).padStart(2, '0') + new Date(ms).toISOString().slice(13, 23);
}
