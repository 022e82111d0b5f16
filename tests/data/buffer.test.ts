import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  IN_ORDER,
  archiveOf,
  bufferOf,
  countingCorpus,
  examplesOf,
  fillsOf,
  memoryHost,
  open,
} from './support.ts';

const upTo = (length) => Array.from({ length }, (_, i) => i);
const small = (max) => fc.integer({ min: 1, max });
const frameOf = (example) => example.targets[0];
const settings = fc.record({
  batchSize: small(7),
  bufferSize: small(40),
  context: fc.record({ left: fc.nat(6), right: fc.nat(6) }),
  shuffleUtterances: fc.boolean(),
  shuffleFrames: fc.boolean(),
  dropLastBatch: fc.boolean(),
  seed: fc.nat(),
});

test('every selected frame comes in whole batches, with its own context, within the capacity', async () => {
  const holds = async (lengths, options, keptOneIn, keepProportion) => {
    const { batchSize, context, dropLastBatch } = options;
    const owners = lengths.flatMap((length, u) => Array(length).fill(u));
    const weightOf = (frame) => (frame % keptOneIn === 0 ? 2 : 0.5);
    const weights = lengths.map(
      (_, u) => `u${u} [ ${owners.flatMap((o, frame) => (o === u ? [weightOf(frame)] : [])).join(' ')} ]\n`,
    );
    const contents = { ...(await countingCorpus(lengths)), w: weights.join('') };
    const { train } = await open({ weights: 'w' }, contents, {
      selection: { weightThreshold: 1, keepProportion },
    });

    const fills = await fillsOf(train, options);
    const examples = fills.flat();
    for (const { key, input, targets } of examples) {
      const [frame, u] = [targets[0], owners[targets[0]]];
      const held = (t) => Math.max(owners.indexOf(u), Math.min(owners.lastIndexOf(u), t));
      const spliced = upTo(context.left + 1 + context.right).map((k) => held(frame - context.left + k));
      expect({ key, input, targets }).toEqual({ key: `u${u}`, input: spliced, targets: [frame, 2] });
    }
    const wanted = upTo(owners.length).flatMap((frame) =>
      weightOf(frame) > 1 ? Array(keepProportion).fill(frame) : [],
    );
    const buffer = bufferOf(train, options);
    expect(examples.length).toBe(wanted.length - (dropLastBatch ? wanted.length % batchSize : 0));
    expect(buffer.examples).toBe(examples.length);
    if (!dropLastBatch) expect(examples.map(frameOf).sort((a, b) => a - b)).toEqual(wanted);
    for (const fill of fills.slice(0, -1)) expect(fill.length % batchSize).toBe(0);
    for await (const { count, frames, targets } of buffer.fills(0)) {
      expect(count).toBeLessThanOrEqual(buffer.capacity.examples);
      expect(frames.get('main').rows).toBeLessThanOrEqual(buffer.capacity.rows);
      expect(targets.rows).toBeLessThanOrEqual(buffer.capacity.targets);
    }
  };
  const lengths = fc.array(small(30), { minLength: 1, maxLength: 9 });
  await fc.assert(fc.asyncProperty(lengths, settings, fc.constantFrom(1, 1, 2, 9), small(2), holds), {
    seed: 4,
    numRuns: 300,
  });
});

test('unshuffled, fills are whole and follow the corpus, also through an utterance longer than the buffer', async () => {
  const { train } = await open({}, await countingCorpus([3, 21, 2]));
  const fills = await fillsOf(train, {
    ...IN_ORDER,
    batchSize: 4,
    bufferSize: 10,
    context: { left: 2, right: 1 },
  });
  expect(fills.map((fill) => fill.length)).toEqual([8, 8, 8, 2]);
  expect(fills.flat().map(frameOf)).toEqual(upTo(26));
});

test('the order is fixed by the seed and the epoch, and utterances move over the whole corpus', async () => {
  const { train } = await open({}, await countingCorpus(Array(50).fill(10)));
  const order = async (seed, epoch) =>
    (await fillsOf(train, { batchSize: 10, bufferSize: 100, seed, epoch })).flat().map(frameOf);
  const first = await order(1, 0);
  expect(await order(1, 0)).toEqual(first);
  expect(await order(1, 1)).not.toEqual(first);
  expect(await order(2, 0)).not.toEqual(first);
  expect(Math.max(...first.slice(0, 100))).toBeGreaterThan(250);
  expect(first.filter((frame, i) => frame === first[i - 1] + 1).length).toBeLessThan(20);
});

test('the capacity is what the worst fill needs', async () => {
  const { train } = await open({}, await countingCorpus(Array(50).fill(10)));
  const context = { left: 5, right: 5 };
  expect(bufferOf(train, { batchSize: 4, bufferSize: 102, context }).capacity).toEqual({
    batchSize: 4,
    examples: 100,
    rows: 210,
    targets: 100,
  });
  expect(bufferOf(train, { context }).capacity).toMatchObject({ examples: 500, rows: 1000, targets: 500 });
});

test('a proportion is drawn afresh each epoch, and only for training', async () => {
  const roles = { 'cv features': 'cv.ark', 'cv labels': 'cv.txt' };
  const { 'feats.ark': feats, 'pdfs.ark': labels } = await countingCorpus([1000, 3000]);
  const contents = { ...(await countingCorpus([2000, 2000])), 'cv.ark': feats, 'cv.txt': labels };
  const { train, cv } = await open(roles, contents, {
    selection: { keepProportion: 0.25 },
  });
  const [first, second] = [await examplesOf(train), await examplesOf(train, { epoch: 1 })];
  // Four standard deviations.
  for (const drawn of [first, second]) expect(Math.abs(drawn.length - 1000)).toBeLessThan(110);
  expect(first).not.toEqual(second);
  expect(await examplesOf(train, { batchSize: 7, bufferSize: 50 })).toEqual(first);
  expect(await examplesOf(cv)).toHaveLength(4000);
});

test('a fill of many short utterances takes one read', async () => {
  const host = memoryHost(await countingCorpus(Array(500).fill(4)));
  const { train } = await open({}, {}, { host });
  host.reads = 0;
  await fillsOf(train);
  expect(host.reads).toBe(1);
});

test('offsets past 4 GB are right', async () => {
  const offset = 5 * 2 ** 30 + 3;
  const entry = await archiveOf([['far', [[7], [8]]]]);
  const read = async (at, length) =>
    at < offset ? new Uint8Array(length) : entry.subarray(at - offset, at - offset + length);
  const contents = {
    'big.ark': { name: 'big.ark', size: offset + entry.length, read },
    list: `far big.ark:${offset + 4}`,
    ali: 'far 0 1',
  };
  const { train } = await open({ features: 'list', labels: 'ali' }, contents);
  expect((await examplesOf(train)).map(({ input }) => input)).toEqual([[7], [8]]);
});
