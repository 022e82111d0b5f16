// A language whose letters are tones, which a tiny recogniser learns in a second.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { range } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { encodeWav } from '../../src/formats/audio/wav-writer.ts';
import { Stack } from '../../src/train/stack.ts';

export const WORDS = ['ab', 'cab', 'bad', 'dc', 'a', 'cad', 'db'];
/** Seconds for each character, and for the pause at either end. */
export const BEAT = 0.12;
const RATE = 8000;
const HERTZ = { a: 400, b: 900, c: 1500, d: 2400, ' ': 3300, '-': 0 };
/** A letter here is a moment's pitch, which this learns in far fewer steps than the preset's network. */
export const TONE_GRAPH = new Stack(['main'], { activation: 'gelu', splice: { left: 0, right: 0 } })
  .append('window', 'convolution', { width: 32, kernel: 7, stride: 3 })
  .append('gelu', 'gelu')
  .append('norm', 'layerNorm')
  .spell();

/** Writes files into a folder, and gives their paths. */
export function toneSpeaker(folder) {
  const random = new Random(1, 'tones');
  function write(name, content) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }
  /** `-` is faint noise, and `_` digital silence. */
  function record(name, text) {
    const samples = new Float32Array(960 * (text.length + 2)).map((_, i) => {
      const hertz = HERTZ[text[Math.floor(i / 960) - 1] ?? '-'];
      if (hertz === undefined) return 0;
      return Math.trunc(6000 * Math.sin((2 * Math.PI * hertz * i) / RATE) + 200 * random.uniform());
    });
    return write(name, encodeWav(samples, RATE));
  }
  /** A hundred sentences in `train`, and their `text`. */
  function corpus(words = WORDS) {
    const texts = range(100).map(() =>
      range(1 + random.below(4))
        .map(() => words[random.below(words.length)])
        .join(' '),
    );
    texts.forEach((text, i) =>
      record(`train/u${i}.wav`, `${'-'.repeat(random.below(3))}${text}${'-'.repeat(random.below(9))}`),
    );
    const labels = [write('text', texts.map((text, i) => `u${i} ${text}\n`).join(''))];
    return { feats: [join(folder, 'train')], labels };
  }
  /** The command that trains on a corpus, into the folder `run`. */
  function training() {
    const { feats, labels } = corpus();
    const settings = [
      `graph=${JSON.stringify(TONE_GRAPH)}`,
      'update.learningRate=0.01',
      'batching.batchSize=512',
      'augmentation={}',
    ];
    return [
      'train',
      'recogniser',
      '--out',
      join(folder, 'run'),
      '--feats',
      ...feats,
      '--labels',
      ...labels,
      '--epochs=12',
      '--backend=wasm',
      '--threads=1',
      ...settings.map((setting) => `--set=${setting}`),
    ];
  }
  return { write, record, corpus, training };
}
