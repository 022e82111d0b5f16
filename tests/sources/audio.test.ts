import { describe, expect, test } from 'vitest';
import { readAudioHeader } from '../../src/formats/audio/header.ts';
import { readSound } from '../../src/formats/audio/sound.ts';
import { distance, refusalOf } from '../data/support.ts';
import { MADE, made, sourceOf, toneOf } from './support.ts';

const samplesOf = async (source) => (await readSound(source)).samples;

describe('recordings', () => {
  const coded = Object.keys(MADE).filter((path) => path.endsWith('.f32'));
  test.each(coded.map((path) => path.slice(2, -4)))('%s decodes as in sox', async (name) => {
    const expected = new Float32Array(Uint8Array.from(MADE[`s/${name}.f32`]).buffer).map((x) => x * 32768);
    expect(expected).toHaveLength(64);
    expect(distance(await samplesOf(made(name)), expected)).toBe(0);
  });

  test('channels are averaged, and chunks of odd length are passed over', async () => {
    const header = Buffer.from(MADE['s/speech.wav'].subarray(0, 36));
    header.writeUInt16LE(2, 22);
    header.writeUInt16LE(4, 32);
    const body = Buffer.from(Int16Array.of(0, 100, -50, 10).buffer);
    const wav = Buffer.concat([
      header,
      Buffer.from('LIST\x03\0\0\0abc\0data\x08\0\0\0', 'latin1'),
      body,
      Buffer.from('id3 '),
    ]);
    expect([...(await samplesOf(sourceOf(wav)))]).toEqual([50, -20]);
  });

  const tone = toneOf(440);
  const [riff, format, data] = [tone.subarray(0, 12), tone.subarray(12, 36), tone.subarray(36)];
  const bytesOf = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, 'latin1')));
  const sized = (riffSize, size) => {
    const wav = Buffer.from(tone);
    wav.writeUInt32LE(riffSize, 4);
    wav.writeUInt32LE(size, 40);
    return wav;
  };
  const long = (size) => {
    const sizes = Buffer.from(BigInt64Array.of(0n, size, 0n, 0n).buffer).subarray(0, 28);
    return bytesOf('RF64\xff\xff\xff\xffWAVEds64\x1c\0\0\0', sizes, sized(0, 0xffffffff).subarray(12));
  };
  const sphere = (fields, body) => bytesOf(`NIST_1A\n   1024\n${fields}\nend_head\n`.padEnd(1024), body);

  test.each([
    ...[0, 0x7fff0000, 0x7fffeffc, 0x7ffff000, 0x7fffffff, 0x80000000, 0xffffffff].map((size) => [
      `a size of ${size.toString(16)}`,
      sized(Math.min(size + 36, 0xffffffff), size),
    ]),
    ['a RIFF size of 0', sized(0, 1600)],
    ['too large a RIFF size', sized(9999, 1600)],
    ['the size of the file in both places', sized(1644, 1644)],
    ['the RIFF size in both places', sized(1636, 1636)],
    ['RF64 sizes of 0', long(0n)],
    ['RF64 sizes of −1', long(-1n)],
    ['RF64 sizes and a chunk after the samples', bytesOf(long(1600n), 'LIST\x02\0\0\0ab')],
    ['no byte after an odd chunk', bytesOf(riff, 'bext\x01\0\0\0a', format, 'LIST\x03\0\0\0abc', data)],
    ['a letter after an odd chunk', bytesOf(riff, format, 'LIST\x03\0\0\0abcd', data)],
    ['the format after the samples', bytesOf(riff, data, format)],
    [
      'a SPHERE header with no count',
      sphere('sample_n_bytes -i 2\r\nsample_rate  -r 8000.0', tone.subarray(44)),
    ],
  ])('a file with %s gives its samples', async (_, wav) => {
    expect(await samplesOf(sourceOf(wav))).toEqual(await samplesOf(sourceOf(tone)));
  });

  test('an empty recording does not take the next chunk for samples', async () => {
    expect(await samplesOf(sourceOf(bytesOf(riff, format, 'data\0\0\0\0LIST\x02\0\0\0ab')))).toHaveLength(0);
  });

  test('a file that is cut is reported, however little it has lost', async () => {
    for (const wav of [tone, long(1600n)]) {
      for (let lost = 1; lost <= 100; lost++)
        expect((await refusalOf(samplesOf(sourceOf(wav.subarray(0, -lost))))).message).toMatch(/cut short/);
    }
  });

  test.each([
    ['sample_coding -s4 ulaw', 'ulaw'],
    ['sample_coding -s6 mu-law\nsample_n_bytes -i 1\nsample_byte_format -s1 1', 'ulaw'],
    ['sample_coding -s5 MULAW', 'ulaw'],
    ['sample_byte_format -s6 mu-law', 'ulaw'],
    ['sample_coding -s5 a-law', 'alaw'],
  ])('SPHERE with %j is %s', async (fields, law) => {
    const { offset } = await readAudioHeader(made(`${law}.wav`));
    const file = sphere(
      `sample_rate -i 8000\nsample_count -i 64\n${fields}`,
      MADE[`s/${law}.wav`].subarray(offset),
    );
    expect(await samplesOf(sourceOf(file))).toEqual(await samplesOf(made(`${law}.wav`)));
  });

  test.each(['sample_coding -s26 pcm,embedded-shorten-v2.00', 'sample_byte_format -s12 shortpack-v0'])(
    'SPHERE with %j is refused by that name',
    async (field) => {
      const file = sphere(`sample_rate -i 8000\nsample_n_bytes -i 2\n${field}`, data);
      expect((await refusalOf(samplesOf(sourceOf(file)))).message).toContain(field.split(' ')[2]);
    },
  );

  test.each([
    [toneOf(440).subarray(0, 1000), /promises 1600 bytes of samples, but 956 follow/],
    [MADE['s/adpcm.wav'], /coding 17 \(compressed\).*16-bit WAV/],
    ['FORM\0\0\0\0AIFF', /stored as AIFF/],
    ['a,b\n1,2\n', /not a WAV, FLAC.* recording/],
  ])('bad audio is refused with its cause (%#)', async (content, message) => {
    expect((await refusalOf(samplesOf(sourceOf(content)))).message).toMatch(message);
  });
});
