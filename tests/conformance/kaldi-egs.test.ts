import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { egsOf } from '../cli/data-support.ts';
import { distance, examplesOf } from '../data/support.ts';
import { conformance } from '../support/shared.ts';
import { bytes, text, openKaldi, numbers, TEXT, FLOAT_STEP, weightedEgs } from './kaldi-support.ts';

conformance('Kaldi egs', () => {
  const flat = (examples) =>
    examples.map(({ key, value }) => [
      key,
      ...Object.values(value.labels),
      value.frames.data,
      value.leftContext,
      value.constants,
    ]);

  test.each([
    'plain',
    'wide',
    'soft',
    'const',
    'multi',
    'weighted',
    'weighted_threshold',
    'weighted_soft',
    'weighted_keep2',
    'weighted_const',
  ])('%s is its text twin', async (name) => {
    const examples = await egsOf(bytes(`egs/${name}.egs`));
    expect(examples).toHaveLength(text(`egs/${name}.txt.gz`).split('<NnetExample>').length - 1);
    expect(
      distance(flat(examples), flat(await egsOf(gunzipSync(bytes(`egs/${name}.txt.gz`))))),
    ).toBeLessThanOrEqual(FLOAT_STEP);
  });

  test.each(['plain.egs', 'multi.egs', 'multi.txt.gz'])('%s trains as its features do', async (name) => {
    const context = { left: 3, right: 2 };
    const [fromEgs, direct] = await Promise.all(
      [{ features: `egs/${name}`, labels: [] }, {}].map(async (roles) =>
        examplesOf((await openKaldi(roles)).train, { context }),
      ),
    );
    expect(fromEgs.map(({ targets }) => targets)).toEqual(direct.map(({ targets }) => targets));
    // Compression to 8 bits, of columns that span up to 60.
    expect(
      distance(
        fromEgs.map(({ input }) => input),
        direct.map(({ input }) => input),
      ),
    ).toBeLessThan(0.5);
  });

  test('the constants of const.egs become its last columns', async () => {
    const [{ input }] = await examplesOf((await openKaldi({ features: 'egs/const.egs', labels: [] })).train);
    expect(
      distance(input.slice(10), numbers(/<SpkInfo>(.*)/.exec(text('egs/const.txt.gz'))[1])),
    ).toBeLessThan(TEXT);
  });

  test.each([
    ['plain', []],
    ['wide', ['--left-context=5', '--right-context=5']],
    ['soft', [], 'post.soft.ark'],
  ])('we write %s byte for byte, and as text', async (name, options, labels) => {
    expect((await weightedEgs(options, labels)).written).toEqual(bytes(`egs/${name}.egs`));
    expect(await egsOf((await weightedEgs(options, labels, 'ark,t')).written)).toEqual(
      await egsOf(bytes(`egs/${name}.egs`)),
    );
  });
});
