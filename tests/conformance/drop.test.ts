import { expect, test } from 'vitest';
import { dataSchema } from '../../src/data/config.ts';
import { openTestSet } from '../../src/data/dataset.ts';
import { bufferOf, filesOf, open } from '../data/support.ts';
import { drop, questionsOf } from '../sources/support.ts';
import { conformance, shared } from '../support/shared.ts';
import { disk } from './sources-support.ts';

const dropped = (path, answers, frontEnd) =>
  drop({}, { paths: [shared('data', path)], host: disk, answers, frontEnd });
const fsdd = (path) => shared('data/fsdd', path);

/** The bytes of a shuffled epoch, as the trainer gets them. */
async function epochOf(corpus) {
  const parts = [];
  for await (const { count, examples, frames, targets } of bufferOf(corpus, {
    context: { left: 5, right: 5 },
  }).fills(1)) {
    for (const values of [
      examples.slice(0, 4 * count),
      frames.get('main').data.slice(),
      targets.data.slice(),
    ])
      parts.push(Buffer.from(values.buffer));
  }
  return Buffer.concat(parts);
}

conformance('dropping', () => {
  test('FSDD whole is its four archives', async () => {
    const whole = await dropped('fsdd');
    expect([whole.questions, whole.frontEnd]).toEqual([[], {}]);
    expect(whole.reasons[fsdd('train/cmvn.ark')]).toMatch(/13 columns.*39/);
    const ours = await whole.open();
    const roles = {
      features: fsdd('train/feats.ark'),
      labels: fsdd('train/ali.pdf.ark'),
      'cv features': fsdd('cv/feats.ark'),
      'cv labels': fsdd('cv/ali.pdf.ark'),
    };
    const named = await open(roles, {}, { host: disk });
    expect([ours.streams, ours.classes]).toEqual([named.streams, named.classes]);
    for (const set of ['train', 'cv'])
      expect((await epochOf(ours[set])).equals(await epochOf(named[set]))).toBe(true);
    expect(ours.test.frames).toBe(12326);
  });

  test('the HTK corpus asks only which of its two configs is meant', async () => {
    const { questions } = await dropped('htk/corpus');
    expect(questions).toHaveLength(1);
    const { train, cv, streams, classes } = await (
      await dropped('htk/corpus', { config: questions[0].choices[1].value })
    ).open();
    expect([train.frames, cv.frames, streams[0].width, classes.count]).toEqual([1289, 319, 39, 60]);
  });

  test("NERV's random experiment asks nothing", async () => {
    const { questions, open: openIt } = await dropped('nerv/random');
    const { train, streams, classes } = await openIt();
    expect([questions, train.utterances, streams[0].width, classes.count]).toEqual([[], 20, 12, 10]);
  });

  test('the bundle of takes asks for the label, and its rule serves the loose recordings', async () => {
    const [[, ...rules]] = await questionsOf((await dropped('fsdd/wav_takes_05-29.tar.gz')).open());
    expect(rules).toEqual(['name:1', 'name:2', 'name:3']);
    const dataset = await (await dropped('fsdd/wav_takes_05-29.tar.gz', {}, { labelFrom: 'name:1' })).open();
    expect(dataset.frontEnd.speakerFrom).toBe('name:2');
    expect([dataset.train.utterances, dataset.classes.names.join('')]).toEqual([1500, '0123456789']);
    const data = dataSchema.parse({ files: filesOf({ 'test features': fsdd('wav') }) });
    const { corpus } = await openTestSet(data, dataset.frontEnd, disk, { classes: dataset.classes });
    expect([corpus.utterances, corpus.frames]).toEqual([300, 12326]);
  });
});
