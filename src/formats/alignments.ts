// Aligned transcripts, as TextGrids and CTM.
import { ctmLine, type TimedLabel } from './spans.ts';
import { textGridText } from './textgrid.ts';

/** Pauses have a name among the tokens, so that they are a class when the tier is trained on. */
export const PAUSE = 'sil';

/** All times are in seconds from the start of the recording. */
export interface AlignedWord extends TimedLabel {
  /** From 0 to 1, which says that the recogniser hears just what is written. */
  readonly fit: number;
  /** Its phones or letters. */
  readonly tokens: readonly TimedLabel[];
}

export interface AlignedUtterance {
  readonly key: string;
  readonly start: number;
  readonly end: number;
  /** From 0, if the data's own files choose one of several. */
  readonly channel?: number;
  readonly fit: number;
  readonly words: readonly AlignedWord[];
}

export interface AlignedRecording {
  readonly name: string;
  readonly duration: number;
  /** In the order that they start. */
  readonly utterances: readonly AlignedUtterance[];
}

export interface Unaligned {
  readonly key: string;
  readonly cause: string;
}

/** How well an utterance fits its text, and where to look first. */
export interface Fit {
  readonly key: string;
  readonly fit: number;
  readonly worstWord?: TimedLabel;
}

export function fitOf({ key, fit, words }: AlignedUtterance): Fit {
  if (words.length === 0) return { key, fit };
  const { name, start, end } = words.reduce((worst, word) => (word.fit < worst.fit ? word : worst));
  return { key, fit, worstWord: { name, start, end } };
}

/** A tier of words and one of `units`. Where people talk at once there are further pairs: "words 2" and so on. */
export function textGridOf({ duration, utterances }: AlignedRecording, units: string): string {
  const layers: AlignedUtterance[][] = [];
  for (const utterance of utterances) {
    const free = layers.find((layer) => spokenPart(layer.at(-1)!).end <= spokenPart(utterance).start);
    if (free) free.push(utterance);
    else layers.push([utterance]);
  }
  const tiers = layers.flatMap((layer, i) => {
    const number = i > 0 ? ` ${i + 1}` : '';
    return [
      { name: `words${number}`, labels: layer.flatMap(({ words }) => words) },
      { name: `${units}${number}`, labels: tokensAndPauses(layer) },
    ];
  });
  return textGridText(tiers, duration);
}

/** Segments often overlap in the silence around their words. */
function spokenPart({ start, words }: AlignedUtterance): Omit<TimedLabel, 'name'> {
  return { start: words[0]?.start ?? start, end: words.at(-1)?.end ?? start };
}

/** Nothing is known of the time outside the utterances, so it is no pause. */
function tokensAndPauses(utterances: readonly AlignedUtterance[]): TimedLabel[] {
  const labels: TimedLabel[] = [];
  utterances.forEach(({ start, end, words }, i) => {
    const pauseUntil = (time: number): void => {
      const from = Math.max(start, labels.at(-1)?.end ?? 0);
      if (time <= from) return;
      const goesOn = labels.at(-1)?.name === PAUSE && labels.at(-1)!.end === from;
      labels.push({ name: PAUSE, start: goesOn ? labels.pop()!.start : from, end: time });
    };
    for (const word of words) {
      pauseUntil(word.start);
      for (const token of word.tokens) labels.push(token);
    }
    pauseUntil(i + 1 < utterances.length ? Math.min(end, spokenPart(utterances[i + 1]).start) : end);
  });
  return labels;
}

/** Its words with their fit, or else its tokens and pauses. Channels count from 1. */
export function ctmOf({ name, utterances }: AlignedRecording, of: 'words' | 'tokens'): string {
  const key = name.replace(/\s/g, '_');
  const lines = utterances.flatMap((utterance) => {
    const labels: readonly (TimedLabel & { fit?: number })[] =
      of === 'words' ? utterance.words : tokensAndPauses([utterance]);
    return labels.map((label) => ctmLine(key, label, label.fit, (utterance.channel ?? 0) + 1));
  });
  return lines.join('');
}
