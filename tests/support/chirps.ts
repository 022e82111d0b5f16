// A language of whistles, which a tiny network learns in a second: each letter is a tone.
import { range } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { dataSchema } from '../../src/data/config.ts';
import { withPreset } from '../../src/train/presets.ts';
import { filesOf } from '../data/support.ts';
import { toneOf } from '../sources/support.ts';

const RATE = 8000;

/** A WAV file in which a is a low tone, b the next and so on, and a space is a pause. */
export function whistled(text, seed = 0) {
  const random = new Random(seed, text);
  const samples = [...` ${text} `].flatMap((letter) => {
    const hertz = letter === ' ' ? 0 : 300 * 1.6 ** ((letter.codePointAt(0) - 97) % 6);
    return range(800 + random.below(200)).map(
      (i) => 6000 * Math.sin((2 * Math.PI * hertz * i) / RATE) + random.around(0, 40),
    );
  });
  return wavOf(samples);
}

export function wavOf(samples) {
  const header = toneOf(0).subarray(0, 44);
  header.writeUInt32LE(36 + 2 * samples.length, 4);
  header.writeUInt32LE(2 * samples.length, 40);
  return Buffer.concat([header, Buffer.from(Int16Array.from(samples).buffer)]);
}

/** The files of a corpus in the folder `name`, with its transcripts in `name.txt`. `written` is the text, if not the same. */
export function transcribed(name, sentences, written = sentences) {
  return {
    ...Object.fromEntries(
      sentences.map((text, i) => [`${name}/${name}${i}.wav`, whistled(text, i + name.length)]),
    ),
    [`${name}.txt`]: written.map((text, i) => `${name}${i} ${text}\n`).join(''),
  };
}

/** A folder of takes for each word. */
export function takesOf(words, takes, name = 'words') {
  return Object.fromEntries(
    words.flatMap((word) =>
      range(takes).map((take) => [`${name}/${word}/${take}.wav`, whistled(word, take)]),
    ),
  );
}

export function tinyProject(preset, roles, { schedule, augmentation, ...data } = {}) {
  const project = withPreset({ data: dataSchema.parse({ files: filesOf(roles), ...data }) }, preset, [16]);
  return {
    ...project,
    update: { ...project.update, learningRate: 0.02 },
    batching: { ...project.batching, batchSize: 256 },
    schedule: { ...project.schedule, epochs: 2, ...schedule },
    augmentation: { ...project.augmentation, ...augmentation },
  };
}
