import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { temporary } from '../cli/data-support.ts';
import { distance, matricesOf } from '../data/support.ts';
import { MADE, stereoOf } from '../sources/support.ts';
import { kaldi, withKaldi } from '../support/kaldi.ts';
import { configOf, disk } from './sources-support.ts';

const speech = MADE['s/speech.wav'];
/** Other sound at the same rate, with an offset that the front end may or may not remove. */
const backwards = Buffer.concat([
  speech.subarray(0, 44),
  Buffer.from(
    new Int16Array(Uint8Array.from(speech.subarray(44)).buffer).reverse().map((x) => x / 2 + 300).buffer,
  ),
]);
const RATE = `--sample-frequency=${speech.readUInt32LE(24)}`;

function stereoList() {
  const file = temporary();
  writeFileSync(file('a b.wav'), stereoOf(speech, backwards));
  writeFileSync(file('wav.scp'), `a ${file('a b.wav')}\n`);
  return file;
}

withKaldi("the front end, against Kaldi's programs", () => {
  test.each([
    ['mfcc', ''],
    ['mfcc', '--channel=1 --remove-dc-offset=false --raw-energy=false --window-type=hamming'],
    ['mfcc', '--htk-compat=true --energy-floor=1e9'],
    ['mfcc', '--htk-compat=true --use-energy=false --window-type=sine'],
    [
      'mfcc',
      '--use-energy=false --num-mel-bins=40 --num-ceps=40 --low-freq=40 --high-freq=-200 --allow-downsample=true',
    ],
    [
      'mfcc',
      '--vtln-low=60 --vtln-high=3200 --vtln-warp=1.0 --min-duration=0 --max-feature-vectors=9 --verbose=0',
    ],
    [
      'fbank',
      '--htk-compat=true --window-type=hamming --use-energy=false --low-freq=64 --high-freq=3800 --num-mel-bins=15',
    ],
    [
      'fbank',
      '--htk-compat --use-energy --raw-energy=false --window-type=blackman --use-log-fbank=true --use-power=true',
    ],
  ])('%s with "%s"', async (kind, options) => {
    const file = stereoList();
    const config = file(`${kind}.conf`);
    writeFileSync(config, `${RATE} --dither=0 ${options}`.replaceAll(' ', '\n'));
    kaldi(`compute-${kind}-feats`, `--config=${config}`, `scp:${file('wav.scp')}`, `ark:${file('out')}`);
    const ours = await matricesOf(file('wav.scp'), disk, {}, await configOf(config));
    // Kaldi computes in single precision. Its rounding grows with the bands that are summed, and with the lifter.
    expect(distance(ours, await matricesOf(file('out'), disk))).toBeLessThan(kind === 'mfcc' ? 4e-4 : 2e-5);
  });

  test('segments with channels, and the archive that they are cut into', async () => {
    const file = stereoList();
    writeFileSync(file('segments'), 'x a 0 0.125 1\ny a 0.0625 -1 0\n');
    kaldi(
      'extract-segments',
      `scp:${file('wav.scp')}`,
      file('segments'),
      `ark,scp:${file('w.ark')},${file('w.scp')}`,
    );
    kaldi('compute-mfcc-feats', RATE, '--dither=0', `ark:${file('w.ark')}`, `ark:${file('out')}`);
    const expected = await matricesOf(file('out'), disk);
    expect(expected).toHaveLength(2);
    for (const [name, roles] of [['wav.scp', { segments: file('segments') }], ['w.ark'], ['w.scp']])
      expect(distance(await matricesOf(file(name), disk, roles), expected), name).toBeLessThan(2e-4);
  });
});
