// Speech whose times are known: Festival's three English voices read licences, with pauses and noise added.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupsOf } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { encodeWav } from '../../src/formats/audio/wav-writer.ts';
import type { TimedLabel } from '../../src/formats/spans.ts';

const RATE = 16_000;
const VOICES = { kal: 'kal_diphone', ked: 'ked_diphone', slt: 'cmu_us_slt_arctic_hts' };
/** Settings are chosen on `dev`, and `test` is reported. Every aligner learns from both, and from no times. */
const TEXTS = { dev: ['GFDL-1.3', 'MPL-2.0'], test: ['GPL-3', 'Apache-2.0'] };
const SENTENCES = 72;
const PAUSE = 'pau';
/** On the scale of 16-bit samples: some 30 to 45 dB below the speech. */
const NOISE = { least: 20, most: 120 };

export interface TimedWord extends TimedLabel {
  readonly phones: readonly TimedLabel[];
}
/** By key. */
export type Timings = Map<string, TimedWord[]>;

interface Phone extends TimedLabel {
  readonly word: string;
  readonly wordId: string;
}

const SAY = `(define (say key text stretch)
  (Parameter.set 'Duration_Stretch stretch)
  (let ((utt (SynthText text)) (times (fopen (string-append key ".times") "w")))
    (utt.wave.resample utt ${RATE})
    (utt.save.wave utt (string-append key ".raw") 'raw)
    (mapcar
      (lambda (phone)
        (format times "%s %f %s %s\\n" (item.name phone) (item.feat phone 'end)
          (item.feat phone "R:SylStructure.parent.parent.id") (item.feat phone "R:SylStructure.parent.parent.name")))
      (utt.relation.items utt 'Segment))
    (fclose times)))`;

/** Writes a Kaldi folder, and beside it a lexicon of the pronunciations that were used. */
export function writeSpeech(folder: string): Timings {
  const cwd = join(folder, 'data');
  mkdirSync(cwd, { recursive: true });
  const prompts = Object.entries(TEXTS).flatMap(([set, names]) =>
    sentencesOf(names).map((text, i) => {
      const speaker = (Object.keys(VOICES) as (keyof typeof VOICES)[])[i % 3];
      return { key: `${speaker}-${set}-${String(i).padStart(3, '0')}`, speaker, text };
    }),
  );
  prompts.sort((a, b) => (a.key < b.key ? -1 : 1));
  const random = new Random(1, 'speech');
  const script = groupsOf(prompts, ({ speaker }) => speaker).flatMap((own) => [
    `(voice_${VOICES[own[0].speaker]})`,
    ...own.map(({ key, text }) => `(say "${key}" "${text}" ${(0.85 + 0.35 * random.uniform()).toFixed(2)})`),
  ]);
  writeFileSync(join(folder, 'say.scm'), [SAY, ...script].join('\n'));
  execFileSync('festival', ['--batch', '../say.scm'], { cwd });

  const timings: Timings = new Map(prompts.map(({ key }) => [key, finish(join(cwd, key), random)]));
  const names = (labels: readonly TimedLabel[]): string => labels.map(({ name }) => name).join(' ');
  const write = (path: string, lines: Iterable<string>): void =>
    writeFileSync(join(folder, path), `${[...lines].join('\n')}\n`);
  const table = (name: string, value: (key: string, speaker: string) => string): void =>
    write(
      `data/${name}`,
      prompts.map(({ key, speaker }) => `${key} ${value(key, speaker)}`),
    );
  table('wav.scp', (key) => join(cwd, `${key}.wav`));
  table('utt2spk', (_, speaker) => speaker);
  table('text', (key) => names(timings.get(key)!));
  const words = [...timings.values()].flat();
  write('phones.dict', new Set(words.map(({ name, phones }) => `${name} ${names(phones)}`)));
  write('letters.dict', new Set(words.map(({ name }) => `${name} ${[...name].join(' ')}`)));
  return timings;
}

/** Pieces of 5 to 20 plain words, with their commas. */
function sentencesOf(names: readonly string[]): string[] {
  const text = names.map((name) => readFileSync(`/usr/share/common-licenses/${name}`, 'utf8')).join(' ');
  const pieces = text
    .toLowerCase()
    .replaceAll('"', '')
    .replace(/\s+/g, ' ')
    .split(/[.;:()]|, (?=and|but|or|provided)/)
    .map((piece) => piece.replace(/^[, ]+|[, ]+$/g, ''))
    .filter((piece) => /^([a-z]+,? ){4,19}[a-z]+$/.test(piece) && !/\b(gnu|gpl|[b-z])\b/.test(piece));
  const distinct = [...new Set(pieces)];
  return Array.from(new Random(1, 'sentences').permutation(distinct.length), (i) => distinct[i]).slice(
    0,
    SENTENCES,
  );
}

/** Lengthens half of the pauses, adds noise, and turns Festival's files into a WAV file and its words. */
function finish(stem: string, random: Random): TimedWord[] {
  const speech = new Int16Array(new Uint8Array(readFileSync(`${stem}.raw`)).buffer);
  const lines = readFileSync(`${stem}.times`, 'utf8').trim().split('\n');
  for (const ending of ['raw', 'times']) rmSync(`${stem}.${ending}`);
  const phones: Phone[] = [];
  const samples: number[] = [];
  let [start, added] = [0, 0];
  for (const [name, time, wordId, word] of lines.map((line) => line.split(' '))) {
    const end = Math.round(Number(time) * RATE);
    const more = name === PAUSE && random.below(2) ? random.below(0.8 * RATE) : 0;
    const middle = (start + end) >> 1;
    samples.push(...speech.subarray(start, middle), ...new Int16Array(more), ...speech.subarray(middle, end));
    const times = { start: (start + added) / RATE, end: (end + added + more) / RATE };
    // One voice follows "er" with an "r" that belongs to no syllable.
    if (name !== PAUSE && word === '0') phones.push({ ...phones.pop()!, end: times.end });
    else if (name !== PAUSE) phones.push({ ...times, name, word, wordId });
    [start, added] = [end, added + more];
  }
  const noise = NOISE.least + (NOISE.most - NOISE.least) * random.uniform();
  const noisy = Float32Array.from(samples, (sample) =>
    Math.round(0.9 * sample + noise * (2 * random.uniform() - 1)),
  );
  writeFileSync(`${stem}.wav`, encodeWav(noisy, RATE));
  return groupsOf(phones, ({ wordId }) => wordId).map((own) => ({
    name: own[0].word,
    start: own[0].start,
    end: own.at(-1)!.end,
    phones: own.map(({ name, start, end }) => ({ name, start, end })),
  }));
}
