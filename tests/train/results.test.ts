import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { argmax } from '../../src/base/matrix.ts';
import { createNodeHost } from '../../src/node/host.ts';
import { liveFeatures } from '../../src/data/audio/live.ts';
import { audioSchema } from '../../src/data/audio/options.ts';
import { dataSchema, frontEndSchema } from '../../src/data/config.ts';
import { openDataset } from '../../src/data/dataset.ts';
import { DEMO_DATA, DEMO_RECORDINGS } from '../../src/data/demo.ts';
import { readAudioHeader } from '../../src/formats/audio/header.ts';
import { readSamples } from '../../src/formats/audio/recording.ts';
import { RunControl } from '../../src/train/control.ts';
import { evaluate } from '../../src/inference/evaluate.ts';
import { withPreset } from '../../src/train/presets.ts';
import { resultsOf } from '../../src/inference/results.ts';
import { RANKS } from '../../src/inference/trace.ts';
import { Tracer } from '../../src/inference/tracer.ts';
import { Trainer } from '../../src/train/trainer.ts';
import { filesOf, memoryHost } from '../data/support.ts';
import { outputsOf, suiteBackend } from '../exchange/support.ts';

const host = createNodeHost();
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const worstDifference = (a, b) => a.reduce((worst, value, i) => Math.max(worst, Math.abs(value - b[i])), 0);
const CONTEXT = { left: 3, right: 2 };

describe('a model of the demo', () => {
  const backend = suiteBackend();
  let dataset, model, results;
  beforeAll(async () => {
    const project = withPreset({ data: DEMO_DATA }, 'quick', [16]);
    dataset = await openDataset(project.data, project.frontEnd, host);
    const trainer = await Trainer.prepare(
      { ...project, schedule: { ...project.schedule, epochs: 1 } },
      dataset,
      backend(),
    );
    await trainer.run(new RunControl(), () => {});
    model = await trainer.model();
    results = await resultsOf(model, dataset.cv, backend());
  }, 60_000);
  const numberOf = (key) => [...Array(dataset.cv.utterances).keys()].find((u) => dataset.cv.keyOf(u) === key);

  it('has results that add up to its evaluation and to the histogram of labels', async () => {
    const { frames, frameAccuracy } = await evaluate(model, dataset.cv, backend());
    const { classes, confusion, utterances } = results.summary;
    const right = Math.round(frames * frameAccuracy);
    expect(classes.map((tally) => tally.count)).toEqual(dataset.report.sets[1].histogram);
    expect(total(confusion.counts)).toBe(frames);
    expect(total(confusion.counts.filter((_, i) => confusion.labels[i] === confusion.guesses[i]))).toBe(
      right,
    );
    expect(total(utterances.map((tally) => tally.right))).toBe(right);
  });

  it('finds in each example of a cell the frames that the cell counts', async () => {
    const { labels, guesses, counts } = results.summary.confusion;
    const cell = argmax(Float32Array.from(counts, (count, i) => (labels[i] === guesses[i] ? 0 : count)));
    const examples = results.examples({ label: labels[cell], guess: guesses[cell] });
    expect(total(examples.map(({ count }) => count))).toBe(counts[cell]);
    const tracer = new Tracer(model, backend());
    for (const { id, count } of examples) {
      const excerpt = await dataset.cv.excerpt(id, tracer.context);
      const { classes } = await tracer.trace(excerpt.frames);
      const inCell = excerpt.labels.filter(
        (label, t) => label === labels[cell] && classes[RANKS * t] === guesses[cell],
      );
      expect(inCell).toHaveLength(count);
    }
  });

  it.each([...DEMO_RECORDINGS])(
    'gives the recording %s the posteriors of its stored features',
    async (key, path) => {
      const [[, rows]] = await outputsOf(backend(), model, { host, features: path });
      const tracer = new Tracer(model, backend());
      const { classes, posteriors } = await tracer.trace(
        (await dataset.cv.excerpt(numberOf(key), tracer.context)).frames,
      );
      const again = posteriors.map((_, at) => rows[Math.floor(at / RANKS)][classes[at]]);
      // The stored features were compressed to a byte a value.
      expect(total(again.map((value, at) => Math.abs(value - posteriors[at]))) / again.length).toBeLessThan(
        0.003,
      );
    },
  );
});

describe('live features', () => {
  const speech = readFileSync(new URL('../fixtures/sources/speech.wav', import.meta.url));
  const files = memoryHost({ 'yes/a.wav': speech });
  const soundOf = async () => {
    const file = await files.open('yes/a.wav');
    const header = await readAudioHeader(file);
    return { samples: await readSamples(file, header), sampleRate: header.sampleRate };
  };
  const bare = ({ cols, data }) => [...data.subarray(CONTEXT.left * cols, -CONTEXT.right * cols)];

  it.each([6000, 8000, 11_025])(
    'are those of training at %i Hz, wherever the sound is cut',
    async (sampleRate) => {
      const frontEnd = frontEndSchema.parse({ audio: { sampleRate }, deltas: 2, labelFrom: 'folder' });
      const rows = filesOf({ features: 'yes/a.wav' });
      const data = dataSchema.parse({ files: rows, validation: { splitBy: 'none' } });
      const { train } = await openDataset(data, frontEnd, files, {
        classes: { count: 2, names: ['no', 'yes'] },
      });
      const { frames, sound } = await train.excerpt(0, CONTEXT);
      const whole = frames.get('main');
      const cuts = fc.array(fc.nat(sound.samples.length), { maxLength: 30 });
      const property = fc.asyncProperty(cuts, async (places) => {
        const hear = await liveFeatures(frontEnd, sound.sampleRate, CONTEXT);
        const ends = [...places.sort((a, b) => a - b), sound.samples.length];
        const pieces = ends.map((end, i) =>
          hear(sound.samples.slice(ends[i - 1] ?? 0, end), i === places.length),
        );
        const heard = pieces.flatMap(bare);
        expect(heard).toHaveLength(bare(whole).length);
        expect(worstDifference(heard, bare(whole))).toBeLessThan(1e-4);
      });
      await fc.assert(property, { seed: 6, numRuns: 15 });
    },
  );

  it('lose a change of loudness to the running mean, which a pause does not move', async () => {
    const { samples, sampleRate } = await soundOf();
    const frontEnd = { ...frontEndSchema.parse({ cmvn: 'mean' }), audio: audioSchema.parse({ sampleRate }) };
    const heard = async (gain, pauses) => {
      const hear = await liveFeatures(frontEnd, sampleRate, CONTEXT);
      const loud = samples.map((sample) => gain * sample);
      hear(loud, false);
      for (let i = 0; i < pauses; i++) hear(new Float32Array(sampleRate), false);
      return bare(hear(loud, true)).slice(-130);
    };
    const plain = await heard(1, 1);
    expect(worstDifference(await heard(4, 1), plain)).toBeLessThan(0.1);
    expect(worstDifference(await heard(1, 20), plain)).toBeLessThan(1e-4);
  });
});
