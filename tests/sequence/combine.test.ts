import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { merge, separate } from '../../src/data/sequence/merge.ts';
import { runData, temporary } from '../cli/data-support.ts';
import { degsBytes, degsOf, exampleOf, latticeOf, plainExample, SEEDED, utterances } from './support.ts';

async function combine(examples, ...flags) {
  const path = temporary();
  writeFileSync(path('in'), await degsBytes(examples));
  const result = await runData(
    'combine-egs-discriminative',
    ...flags,
    `ark:${path('in')}`,
    `ark:${path('out')}`,
  );
  const written = existsSync(path('out')) ? await degsOf(readFileSync(path('out'))) : undefined;
  return { ...result, written, rows: written?.map(({ frames }) => frames.rows) };
}

const ofRows = (...lengths) => lengths.map((rows) => plainExample(rows));

describe('combine-egs-discriminative', () => {
  it('packs first-fit within each batch, and discards what is over the hard maximum', async () => {
    const flags = ['--max-length=20', '--hard-max-length=25', '--batch-size=5'];
    const { status, log, rows } = await combine(ofRows(12, 10, 8, 25, 26, 5, 5), ...flags);
    expect([status, rows]).toEqual([0, [20, 10, 25, 10]]);
    expect(log).toMatch(/Discarded "4": its length of 26[^]*Read 7 .* wrote 4, discarded 1/);
  });

  it('never merges examples whose weights, contexts or widths differ', async () => {
    const odd = [
      { weight: 0.5 },
      { leftContext: 1 },
      { constants: Float32Array.of(1) },
      { frames: plainExample(11).frames },
    ];
    const { rows, written } = await combine([
      plainExample(10),
      ...odd.map((change) => plainExample(10, change)),
      plainExample(10),
    ]);
    expect(rows).toEqual([20, 10, 10, 10, 11]);
    expect(written.map(({ weight }) => weight)).toEqual([1, 0.5, 1, 1, 1]);
  });

  it('has status 1 if it writes nothing', async () => {
    expect(await combine(ofRows(9), '--max-length=5', '--hard-max-length=5')).toMatchObject({
      status: 1,
      rows: [],
    });
  });

  it('refuses a hard maximum below the maximum', async () => {
    const result = await combine(ofRows(9), '--max-length=4096');
    expect(result).toMatchObject({
      status: 255,
      written: undefined,
      log: expect.stringMatching(/2048.*below.*4096/),
    });
  });

  it('names a faulty example, and leaves no file', async () => {
    const lattice = latticeOf([
      { from: 0, to: 0, ids: [1] },
      { from: 0, ids: [] },
    ]);
    const result = await combine([plainExample(9), plainExample(9, { lattice })]);
    expect(result).toMatchObject({
      status: 255,
      written: undefined,
      log: expect.stringMatching(/example "1": its lattice has a cycle/),
    });
  });
});

it('takes a merged example apart into its members', () =>
  fc.assert(
    fc.property(fc.array(utterances, { minLength: 1, maxLength: 4 }), (list) => {
      const members = list.map((one) => exampleOf(one));
      expect(separate(merge(members))).toEqual(members);
      expect(separate(merge([merge(members), members[0]]))).toEqual([...members, members[0]]);
    }),
    SEEDED,
  ));
