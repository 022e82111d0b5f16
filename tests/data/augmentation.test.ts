import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { range, sum } from '../../src/base/lists.ts';
import { argmax, rowsOf } from '../../src/base/matrix.ts';
import { Random } from '../../src/base/random.ts';
import { FeatureExtractor } from '../../src/data/audio/extractor.ts';
import { bandCentres } from '../../src/data/audio/filters.ts';
import { SLIDING_WINDOWS, SlidingNorm } from '../../src/data/audio/sliding.ts';
import { energiesOf, meansOf, takeLogarithms } from '../../src/data/augment/energies.ts';
import { augmentationSchema } from '../../src/data/augment/options.ts';
import { batchesOf } from '../../src/data/buffer/planner.ts';
import { batchingSchema } from '../../src/data/config.ts';
import { openRunData } from '../../src/train/open-run.ts';
import { toneOf } from '../sources/support.ts';
import { takesOf, tinyProject, transcribed, whistled } from '../support/chirps.ts';
import { archiveOf, distance, memoryHost, open } from './support.ts';

const WHOLE = { length: Infinity, margin: { left: 0, right: 0 }, alignment: 1 };
const unsplit = { validation: { splitBy: 'none' } };
const openWith = (preset, roles, contents) =>
  openRunData(tinyProject(preset, roles, unsplit), {}, memoryHost(contents));

/** Each segment of an epoch, with its frames and labels. It checks every fill against the capacity. */
async function epochOf(corpus, augmentation, { epoch = 1, chunking = WHOLE, ...batching } = {}) {
  const options = { ...batchingSchema.parse(batching), context: { left: 0, right: 0 }, chunking, seed: 1 };
  const { capacity, fills } = corpus.buffer({
    ...options,
    augmentation: augmentationSchema.parse(augmentation),
  });
  const all = [];
  for await (const fill of fills(epoch)) {
    const batches = batchesOf(fill, 0);
    const sizes = {
      examples: fill.count,
      targets: fill.targets.rows,
      segments: fill.segments.flat().length,
      batchSize: Math.max(...batches.map(({ frames }) => frames)),
      batchSegments: Math.max(...batches.map(({ segments }) => segments.length)),
    };
    expect(Object.keys(sizes).filter((size) => sizes[size] > capacity[size])).toEqual([]);
    let row = 0;
    for (const { utterance, first, count } of fill.segments.flat()) {
      const labels = range(count, row).map((t) =>
        fill.examples[4 * t + 2] ? fill.targets.data[2 * fill.examples[4 * t + 1]] : -1,
      );
      all.push({ utterance, first, labels, values: [...rowsOf(fill.frames.get('main'), row, count).data] });
      row += count;
    }
  }
  return all.sort((a, b) => a.utterance - b.utterance || a.first - b.first);
}

it('takes exponentials and logarithms to a part in a thousand', () => {
  const logs = Float32Array.from(range(4000), (i) => i / 70 - 20);
  const { data } = energiesOf({ rows: 1, cols: logs.length, data: logs });
  const back = new Float32Array(logs.length);
  takeLogarithms(logs.map(Math.exp), back);
  expect(
    Math.max(distance(Array.from(data, Math.log), [...logs]), distance([...back], [...logs])),
  ).toBeLessThan(1e-3);
});

it.each(['mean', 'level'])('sliding %s is what its definition says, from any row on', (sliding) => {
  const [rows, cols, { left, right }] = [520, 2, SLIDING_WINDOWS[sliding]];
  const input = new Float32Array(rows * cols);
  new Random(1, sliding).fillUniform(input, -5, 25);
  const expected = range(rows * cols).map((at) => {
    const t = Math.floor(at / cols);
    const window = [...input.subarray(Math.max(0, t - left) * cols, (t + right + 1) * cols)];
    if (sliding === 'level') return Math.max(-13, input[at] - Math.max(...window));
    const column = window.filter((_, i) => i % cols === at % cols).map((value) => Math.max(0, value));
    return Math.max(0, input[at]) - sum(column) / column.length;
  });
  for (const first of [0, 410]) {
    const out = new Float32Array((rows - first) * cols);
    SlidingNorm.of({ sliding, audio: { features: 'fbank' } }).apply(input, cols, first, out);
    expect(distance([...out], expected.slice(first * cols))).toBeLessThan(1e-5);
  }
});

describe('a tone', () => {
  let dataset;
  const previews = (options) =>
    Promise.all(range(8).map((seed) => dataset.train.preview(0, augmentationSchema.parse(options), seed)));
  beforeAll(async () => {
    const tone = toneOf(1000, { seconds: 0.4 });
    const contents = {
      'w/a/0.wav': tone,
      'w/a/1.wav': toneOf(900),
      'w/b/0.wav': toneOf(500),
      'w/b/1.wav': toneOf(600),
      'hum.wav': toneOf(3000, { seconds: 0.2 }),
    };
    dataset = await openWith('keywords', { features: 'w', 'all noise': 'hum.wav' }, contents);
  });

  it('rises in pitch as it gets shorter with speed, and keeps its pitch with tempo', async () => {
    const centres = bandCentres(dataset.frontEnd.audio);
    for (const { plain, augmented } of await previews({ speed: 0.4 })) {
      const pitch = centres[argmax(meansOf(augmented.frames))];
      expect(Math.abs(Math.log(((pitch / 1000) * augmented.frames.rows) / plain.frames.rows))).toBeLessThan(
        0.06,
      );
    }
    const slowed = await previews({ tempo: 0.4 });
    expect(new Set(slowed.map(({ augmented }) => augmented.frames.rows)).size).toBeGreaterThan(4);
    for (const { plain, augmented } of slowed)
      expect(argmax(meansOf(augmented.frames))).toBe(argmax(meansOf(plain.frames)));
  });

  it('gets the user’s noise or synthetic noise, at a ratio that the samples bear out', async () => {
    const noisy = await previews({ noise: 1, leastSnr: 0 });
    const hum = bandCentres(dataset.frontEnd.audio).findIndex((hertz) => hertz > 2950);
    const hums = noisy.filter(
      ({ augmented }) => meansOf(augmented.frames)[hum] > meansOf(augmented.frames)[hum - 5] + 5,
    );
    expect([hums.length > 0, hums.length < noisy.length]).toEqual([true, true]);
    const ratios = noisy.map(({ plain, augmented }) => {
      const middle = range(2000, 600);
      const power = (at) => sum(middle.map((i) => at(i) ** 2));
      return (
        10 *
        Math.log10(
          power((i) => plain.sound.samples[i]) /
            power((i) => augmented.sound.samples[i] - plain.sound.samples[i]),
        )
      );
    });
    expect([Math.min(...ratios) > -2, Math.min(...ratios) < 10, Math.max(...ratios) < 27]).toEqual([
      true,
      true,
      true,
    ]);
  });

  it('sounds as its augmented frames look', async () => {
    const extractor = await FeatureExtractor.create(dataset.frontEnd.audio);
    for (const { augmented } of await previews({
      speed: 0.1,
      tempo: 0.2,
      equaliser: 4,
      noise: 1,
      reverberation: 1,
    })) {
      const [heard, seen] = [extractor.compute(augmented.sound.samples), augmented.frames].map((frames) =>
        meansOf(energiesOf(frames)).map(Math.log),
      );
      const audible = range(seen.length).filter((band) => seen[band] > Math.max(...seen) - 7);
      const misfits = audible.map((band) => Math.abs(heard[band] - seen[band])).sort((a, b) => a - b);
      // A pure tone leaks into the band beside it.
      expect(misfits[Math.floor(0.75 * (misfits.length - 1))]).toBeLessThan(0.5);
    }
  });
});

it('plays the part of a long clip that cropping keeps', async () => {
  const late = (take) => whistled(`${' '.repeat(12)}a `, take);
  const contents = { ...takesOf(['b'], 2, 'w'), 'w/a/0.wav': late(0), 'w/a/1.wav': late(1) };
  const { train } = await openWith('keywords', { features: 'w' }, contents);
  const { plain, augmented } = await train.preview(0, augmentationSchema.parse({ crop: 30 }), 1);
  const likeness = (start) => {
    const [heard, real] = [augmented.sound.samples, plain.sound.samples.subarray(start)];
    const dot = (a, b) => sum(range(2000, 200).map((i) => a[i] * (b[i] ?? 0)));
    return dot(heard, real) / Math.sqrt(dot(heard, heard) * dot(real, real));
  };
  expect(augmented.frames.rows).toBe(30);
  expect(Math.max(...range(plain.frames.rows - 30).map((t) => likeness(80 * t)))).toBeGreaterThan(0.98);
});

describe('an epoch', () => {
  const share = (most) => fc.oneof(fc.constant(0), fc.double({ min: 0, max: most, noNaN: true }));

  it('keeps every transcript, fits its capacity, and does not depend on how it is buffered', async () => {
    const { train } = await openWith(
      'recogniser',
      { features: 't', labels: 't.txt' },
      transcribed('t', ['ab', 'a', 'cab bac', 'b b']),
    );
    const tokensOf = (epoch) => epoch.map(({ labels }) => labels.filter(Boolean));
    const plain = tokensOf(await epochOf(train, {}));
    const options = fc.record({
      speed: share(0.5),
      tempo: share(0.5),
      padding: share(40),
      noise: share(1),
      timeMasks: share(0.5),
      bandMasks: share(0.5),
    });
    const holds = async (augmentation, batchSize, epoch) => {
      const small = await epochOf(train, augmentation, { epoch, batchSize, bufferSize: 1 });
      expect(tokensOf(small)).toEqual(plain);
      expect(small.flatMap(({ values }) => values).every(Number.isFinite)).toBe(true);
      expect(String((await epochOf(train, augmentation, { epoch })).map(({ values }) => values))).toBe(
        String(small.map(({ values }) => values)),
      );
    };
    await fc.assert(fc.asyncProperty(options, fc.integer({ min: 1, max: 300 }), fc.nat(9), holds), {
      seed: 1,
      numRuns: 20,
    });
    expect((await epochOf(train, { speed: 0.1 }))[0].values).not.toEqual(
      (await epochOf(train, { speed: 0.1 }, { epoch: 2 }))[0].values,
    );
  });

  it('moves frame labels with their frames, in chunks too', async () => {
    const { train } = await open();
    const pairsOf = (epoch) =>
      epoch.flatMap(({ utterance, labels, values }) =>
        labels.map((label, t) => `${utterance} ${label} ${values[(t * values.length) / labels.length]}`),
      );
    const real = new Set(pairsOf(await epochOf(train, {})));
    const varied = pairsOf(
      await epochOf(
        train,
        { tempo: 0.4 },
        { chunking: { ...WHOLE, length: 7 }, batchSize: 20, bufferSize: 50 },
      ),
    );
    expect([varied.length !== train.frames, varied.filter((pair) => !real.has(pair))]).toEqual([true, []]);
  });

  it('labels padding as its word, and adds the negatives as _unknown_', async () => {
    const { train, classes } = await openWith('keywords', { features: 'words' }, takesOf(['ab', 'ba'], 3));
    const epoch = await epochOf(train, { padding: 30, negatives: 1 });
    const names = epoch.map(({ labels }) => [...new Set(labels)].map((label) => classes.names[label]).join());
    expect(names.join(' ')).toBe('ab ab ab ba ba ba _unknown_ _unknown_ _unknown_');
  });
});

it('cuts every stream of a clip round the word that the main stream has', async () => {
  const ramp = (sign) => archiveOf([['u', range(200).map((t) => [sign * t])]]);
  const { train } = await open(
    { 'train features side': 'side.ark' },
    { 'feats.ark': await ramp(1), 'side.ark': await ramp(-1), 'pdfs.ark': `u ${'1 '.repeat(200)}\n` },
  );
  const { fills } = train.buffer({
    ...batchingSchema.parse({}),
    context: { left: 0, right: 0 },
    chunking: WHOLE,
    seed: 1,
    augmentation: augmentationSchema.parse({ crop: 50 }),
  });
  const { frames } = (await fills(1).next()).value;
  expect(frames.get('main').data[0]).toBeGreaterThan(100);
  expect([...frames.get('side').data]).toEqual([...frames.get('main').data].map((t) => -t));
});
