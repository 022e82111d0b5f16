// Cuts sound at its pauses. Levels are judged against the take's own noise and voice, so the microphone's gain has no part.
import { range, sum } from '../../base/lists.ts';
import type { Sound } from '../types.ts';

/** From `start` up to `end`. */
export interface Stretch {
  readonly start: number;
  readonly end: number;
}

interface Burst extends Stretch {
  /** In dB. */
  readonly peak: number;
}

/** Lengths below are in frames. */
const FRAMES_A_SECOND = 100;
/** Hum and rumble lie below it, and most of hiss and clatter above. */
const VOICE_BAND_HZ = [200, 2500];
/** A running median of so many frames on each side takes out clicks. */
const CLICK = 3;
/** In dB: a word stands this far above the noise, and its faint ends still a little. */
const ABOVE_NOISE = { word: 7, ends: 3 };
/** In dB: breaths and echoes lie further below the words than this. */
const BELOW_VOICE = { word: 20, ends: 25 };
const SHORTEST_WORD = 10;
/** A shorter gap is a stop consonant, and a longer one is always a pause. Between them, the take decides. */
const GAP = { within: 25, between: 80 };
/** The pauses between phrases are at least so many times those within them. */
const PAUSE_RATIO = 1.3;
/** Of their median: how much the lengths of one phrase, said over and over, differ on average. */
const LENGTH_SPREAD = 0.15;
const LONGEST_PHRASE = 300;
/** Kept on each side, for the weak sounds that the levels miss. */
const MARGIN = 25;
const PIECE = { least: 100, most: 200 };
/** In a long recording, the noise is judged anew for each span of frames. A pause lies near it, and far below the voice, in dB. */
const UTTERANCES = { span: 500, aboveNoise: 6, belowVoice: 15, gap: 80, margin: 30, leastMargin: 5 };
/** In dB: nothing louder than rounding. */
const DIGITAL_SILENCE = 3;

/** The samples of each time that one word or phrase is said. */
export function cutAtPauses(sound: Sound): Stretch[] {
  const levels = levelsOf(sound);
  const phrases = phrasesOf(wordsIn(levels));
  return phrases.map(({ start, end }, i) => {
    const earliest = i > 0 ? (phrases[i - 1].end + start) >> 1 : 0;
    const latest = i + 1 < phrases.length ? (end + phrases[i + 1].start) >> 1 : levels.length;
    return inSamples(sound, Math.max(start - MARGIN, earliest), Math.min(end + MARGIN, latest));
  });
}

/** All of running speech, in pieces about as long as a phrase, cut where it is quietest. */
export function cutIntoPieces(sound: Sound): Stretch[] {
  const levels = levelsOf(sound);
  const cuts = [0];
  for (let at = 0; levels.length - at > PIECE.most; cuts.push(at)) {
    const choices = levels.slice(at + PIECE.least, Math.min(at + PIECE.most, levels.length - PIECE.least));
    at += PIECE.least + choices.indexOf(Math.min(...choices));
  }
  return levels.length > 0 ? cuts.map((cut, i) => inSamples(sound, cut, cuts[i + 1] ?? levels.length)) : [];
}

/** The samples of each utterance of a recording that is read in pieces. Where it is in doubt, it keeps the sound. */
export async function cutIntoUtterances(
  length: number,
  sampleRate: number,
  read: (first: number, end: number) => Promise<Float32Array>,
): Promise<Stretch[]> {
  const { span, aboveNoise, belowVoice, gap, margin, leastMargin } = UTTERANCES;
  const size = frameSamples({ sampleRate });
  const spans: number[][] = [];
  for (let first = 0; first < length; first += span * size)
    spans.push(levelsOf({ samples: await read(first, Math.min(length, first + span * size)), sampleRate }));
  const levels = spans.flat();
  const voice = Float32Array.from(levels)
    .sort()
    .at(-2 * SHORTEST_WORD)!;
  const overPause = spans.flatMap((own, i) => {
    const near = spans.slice(Math.max(0, i - 1), i + 2).flat();
    const noise =
      quantile(
        near.filter((level) => level > DIGITAL_SILENCE),
        0.1,
      ) ?? 0;
    const threshold = Math.max(DIGITAL_SILENCE, Math.min(noise + aboveNoise, voice - belowVoice));
    return own.map((level) => level - threshold);
  });
  // A margin stops short of digital silence, which a model that has heard only rooms takes for speech.
  const marginFrom = (edge: number, step: number): number => {
    let frames = 0;
    while (frames < margin && levels[edge + step * frames] > DIGITAL_SILENCE) frames++;
    return frames < leastMargin ? margin : frames;
  };
  return joinedAcross(burstsAbove(overPause, 0), gap).map(({ start, end }) => ({
    start: Math.max(0, size * (start - marginFrom(start - 1, -1))),
    end: Math.min(length, size * (end + marginFrom(end, 1))),
  }));
}

function frameSamples({ sampleRate }: Pick<Sound, 'sampleRate'>): number {
  return Math.round(sampleRate / FRAMES_A_SECOND);
}

function inSamples(sound: Sound, start: number, end: number): Stretch {
  return { start: start * frameSamples(sound), end: end * frameSamples(sound) };
}

/** The level of each frame in the voice's band, in dB above one step of a 16-bit sample. */
function levelsOf(sound: Sound): number[] {
  const { samples, sampleRate } = sound;
  const size = frameSamples(sound);
  const [low, high] = VOICE_BAND_HZ.map((hertz) => 1 - Math.exp((-2 * Math.PI * hertz) / sampleRate));
  // Two poles on each side of the band.
  let [low1, low2, high1, high2] = [samples[0], 0, 0, 0];
  const levels = range(Math.floor(samples.length / size)).map((frame) => {
    let energy = 0;
    for (let i = frame * size; i < (frame + 1) * size; i++) {
      low1 += low * (samples[i] - low1);
      low2 += low * (samples[i] - low1 - low2);
      high1 += high * (samples[i] - low1 - low2 - high1);
      high2 += high * (high1 - high2);
      energy += high2 * high2;
    }
    return 10 * Math.log10(1 + energy / size);
  });
  return levels.map((_, t) => quantile(levels.slice(Math.max(0, t - CLICK), t + CLICK + 1), 0.5));
}

function wordsIn(levels: readonly number[]): Burst[] {
  // A microphone that is still starting gives zeros, which are not the room's noise.
  const first = levels.findIndex((level) => level > 0);
  if (first < 0) return [];
  const noise = quantile(levels.slice(first), 0.2);
  const loud = burstsAbove(levels, noise + ABOVE_NOISE.word);
  if (loud.length === 0) return [];
  const voice = quantile(
    loud.map(({ peak }) => peak),
    0.8,
  );
  const least = Math.max(noise + ABOVE_NOISE.word, voice - BELOW_VOICE.word);
  const ends = Math.max(noise + ABOVE_NOISE.ends, voice - BELOW_VOICE.ends);
  // What is still sounding when the take ends has been cut short.
  return burstsAbove(levels, ends).filter(({ peak, end }) => peak > least && end < levels.length);
}

function burstsAbove(levels: readonly number[], threshold: number): Burst[] {
  const bursts: Burst[] = [];
  for (let start = 0, end = 0; start < levels.length; start = ++end) {
    let peak = 0;
    while (levels[end] > threshold) peak = Math.max(peak, levels[end++]);
    if (end - start >= SHORTEST_WORD) bursts.push({ start, end, peak });
  }
  return bursts;
}

/** Gaps of a middling length are closed if the other gaps are clearly longer, and the phrases then come out alike. */
function phrasesOf(words: readonly Stretch[]): Stretch[] {
  const gaps = words.slice(1).map(({ start }, i) => start - words[i].end);
  const doubtful = gaps.sort((a, b) => b - a).filter((gap, i) => gap * PAUSE_RATIO <= gaps[i - 1]);
  const readings = doubtful
    .filter((gap) => gap > GAP.within && gap < GAP.between)
    .map((gap) => joinedAcross(words, gap));
  return readings.find(areAlike) ?? joinedAcross(words, GAP.within);
}

function joinedAcross(stretches: readonly Stretch[], gap: number): Stretch[] {
  const joined: Stretch[] = [];
  for (const { start, end } of stretches) {
    const goesOn = joined.length > 0 && start - joined.at(-1)!.end <= gap;
    joined.push({ start: goesOn ? joined.pop()!.start : start, end });
  }
  return joined;
}

function areAlike(phrases: readonly Stretch[]): boolean {
  const lengths = phrases.map(({ start, end }) => end - start);
  const usual = quantile(lengths, 0.5);
  const spread = sum(lengths.map((length) => Math.abs(length - usual))) / lengths.length;
  return spread <= LENGTH_SPREAD * usual && lengths.every((length) => length <= LONGEST_PHRASE);
}

function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))];
}
