import { describe, expect, test } from 'vitest';
import { Resampler } from '../../src/data/audio/resampler.ts';
import { openTestSet } from '../../src/data/dataset.ts';
import { dataSchema, frontEndSchema } from '../../src/data/config.ts';
import { sampleOf } from '../../src/data/files/sample.ts';
import { readFeatureConfig } from '../../src/data/importers/feature-config.ts';
import { readAudioHeader } from '../../src/formats/audio/header.ts';
import { readSound } from '../../src/formats/audio/sound.ts';
import { distance, filesOf, findingOf, matricesOf, memoryHost, open, refusalOf } from '../data/support.ts';
import { labelsOf, MADE, made, sourceOf, toneOf } from './support.ts';

const samplesOf = async (source) => (await readSound(source)).samples;
const openRecordings = (roles, contents, frontEnd = {}) =>
  open({ labels: [], ...roles }, contents, { frontEnd });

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

describe('the front end', () => {
  const host = memoryHost(MADE);
  const configOf = async (source) => readFeatureConfig(await sampleOf(source));

  test.each(['mfcc', 'mfcc-other', 'fbank'])('gives what Kaldi gives with %s.conf', async (name) => {
    const ours = await matricesOf('s/wav.scp', host, {}, await configOf(made(`${name}.conf`)));
    expect(distance(ours, await matricesOf(`s/${name}.ark`, host))).toBeLessThan(2e-4);
  });

  test('cuts segments as extract-segments does, with default settings', async () => {
    const ours = await matricesOf('s/wav.scp', host, { segments: 's/segments' });
    expect(distance(ours, await matricesOf('s/segments.ark', host))).toBeLessThan(2e-4);
  });

  test('an option that would change the features is not passed over', async () => {
    const error = await refusalOf(configOf(sourceOf('--num-ceps=13\n--vtln-warp=1.1\n', 'mfcc.conf')));
    expect(error.message).toMatch(/mfcc.conf, line 2: --vtln-warp=1.1 is not supported/);
  });

  test("a config with only a comment gives Kaldi's defaults", async () => {
    const { audio } = await configOf(sourceOf('# No other options.\n', 'conf/fbank.conf'));
    expect(audio).toMatchObject({ features: 'fbank', sampleRate: 16000, channel: 0 });
  });

  test('a config for other features is refused, and one with no telling name goes by its options', async () => {
    expect((await refusalOf(configOf(sourceOf('--sample-frequency=8000', 'plp.conf')))).message).toMatch(
      /named for plp/,
    );
    expect((await configOf(sourceOf('--use-log-fbank=true', 'a.conf'))).audio.features).toBe('fbank');
  });

  test.each([
    [{ melBins: 200 }, /too many/],
    [{ cepstra: 30 }, /at least as many mel bands/],
    [{ highFreq: 7000 }, /up to 4000/],
  ])('settings that cannot work are refused: %j', async (audio, message) => {
    expect((await refusalOf(matricesOf('s/speech.wav', host, {}, { audio }))).message).toMatch(message);
  });

  test('a command in wav.scp is not run', async () => {
    const list = { 'wav.scp': 'a sox a.flac -t wav - speed 0.9 |\n' };
    expect((await refusalOf(matricesOf('wav.scp', memoryHost(list)))).message).toMatch(/never run/);
  });
});

describe('resampling', () => {
  const sine = (hertz, rate) =>
    Float32Array.from({ length: 3 * rate }, (_, i) => Math.sin((2 * Math.PI * hertz * i) / rate));
  const middle = (samples) => samples.subarray(200, -200);

  test.each([
    [44100, 16000],
    [48000, 8000],
    [8000, 16000],
    [22050, 16000],
  ])('%d to %d Hz keeps a tone', async (from, to) => {
    const out = (await Resampler.create(from, to)).apply(sine(3000, from));
    expect(distance(middle(out), middle(sine(3000, to)))).toBeLessThan(1e-3);
  });

  test('what the new rate cannot hold is 70 dB down', async () => {
    const out = middle((await Resampler.create(48000, 16000)).apply(sine(8800, 48000)));
    expect(Math.max(...out.map(Math.abs))).toBeLessThan(10 ** (-70 / 20));
  });
});

describe('labels from paths', () => {
  const words = {
    'd/yes/1.wav': toneOf(300, { rate: 44100 }),
    'd/yes/2.wav': toneOf(310, { rate: 22050 }),
    'd/no/3.wav': toneOf(900, { rate: 48000 }),
    'd/no/4.wav': toneOf(910, { rate: 48000 }),
    'd/README': 'Four tones.',
    'd/no/._3.wav': 'litter',
  };
  const named = Object.fromEntries(
    ['a_x', 'a_y', 'b_x', 'b_y'].map((name) => [`d/${name}.wav`, toneOf(500)]),
  );
  const firstOf = (labels) => Object.entries(labels).map(([key, [label]]) => `${key} ${label}`);

  test('the only rule that makes classes is taken, and the front end records it with the rate', async () => {
    const dataset = await openRecordings({ features: 'd' }, words);
    expect(firstOf(await labelsOf(dataset))).toEqual(['1 yes', '2 yes', '3 no', '4 no']);
    expect(dataset.frontEnd).toMatchObject({ labelFrom: 'folder', audio: { sampleRate: 16000 } });
  });

  test('a choice of rules is put to the user', async () => {
    const { questions } = await refusalOf(openRecordings({ features: 'd' }, named));
    expect(questions[0].choices.map(({ label }) => label).join()).toMatch(/2 classes \(a, b\).*\(x, y\)/);
    const dataset = await openRecordings({ features: 'd' }, named, { labelFrom: 'name:-1' });
    expect(firstOf(await labelsOf(dataset))).toEqual(['a_x x', 'a_y y', 'b_x x', 'b_y y']);
  });

  test("a model's front end and classes serve other recordings, at another rate", async () => {
    const { frontEnd, classes } = await openRecordings({ features: 'd' }, named, { labelFrom: 'name:1' });
    const data = dataSchema.parse({ files: filesOf({ 'test features': 'b_z.wav' }) });
    const host = memoryHost({ 'b_z.wav': toneOf(500, { rate: 48000 }) });
    const { report } = await openTestSet(data, frontEnd, host, { classes });
    expect(report.sets[0].histogram).toEqual([0, 8]);
    const error = await refusalOf(openTestSet(data, frontEndSchema.parse({}), host, { classes }));
    expect(error.message).toMatch(/trained on ready-made features/);
  });

  test('audio that cannot be read is listed, not passed over', async () => {
    const error = await refusalOf(
      openRecordings({ features: 'd' }, { ...words, 'd/no/5.aiff': 'FORM\0\0\0\0AIFF' }),
    );
    expect(error.message).toMatch(/5.aiff is audio in a format that is not read/);
  });

  test('one damaged recording among many is skipped and named', async () => {
    const many = Object.fromEntries(
      Array.from({ length: 30 }, (_, i) => [`d/${i % 2}/${i}.wav`, toneOf(400)]),
    );
    const { report, train } = await openRecordings(
      { features: 'd' },
      { ...many, 'd/1/7.wav': toneOf(400).subarray(0, 99) },
    );
    expect(train.utterances).toBe(29);
    expect(JSON.stringify(findingOf(report, 'unreadable'))).toMatch(/d\/1\/7.wav: the header promises/);
  });
});

describe('timed labels', () => {
  // Frames are centred at 12.5, 22.5 … 82.5 ms.
  const expected = { u: [...'aaaabbbb'] };
  test.each([
    ['u.phn', '0 400 a\n400 800 b\n'],
    ['u.txt', '0.000000\t0.050000\ta\r\n\\\t100.0\t900.0\r\n0,050000\t0,100000\tb'],
    ['u.lab', '0 500000 a -1.5\n500000 1000000 b -2\n'],
    ['all.ctm', ';; made up\nu 1 0.00 0.05 a 0.9\nu 1 0.05 0.05 b\n'],
    ['all.csv', 'File;Start;End;Label\nclips/u.wav;0;0,05;a\nclips/u.wav;0,05;0,1;b\n'],
  ])('%s', async (name, text) => {
    const dataset = await open({ features: 'u.wav', labels: name }, { 'u.wav': toneOf(400), [name]: text });
    expect(await labelsOf(dataset)).toEqual(expected);
  });

  test('gaps are left out, or given the label for gaps', async () => {
    const labelled = (frontEnd) =>
      open(
        { features: 'u.wav', labels: 'u.txt' },
        { 'u.wav': toneOf(400), 'u.txt': '0.03\t0.05\tdog bark\n' },
        { frontEnd, check: { maxSkipped: 1 } },
      );
    expect((await labelsOf(await labelled({}))).u).toEqual(['dog bark', 'dog bark']);
    expect((await labelsOf(await labelled({ gapLabel: '-' }))).u.join('')).toBe('--dog barkdog bark----');
  });

  test("a recording's labels are shared out among its segments", async () => {
    const contents = { ...MADE, 'r.ctm': 'speech A 0 0.05 a\nspeech A 0.05 0.1 b\nspeech A 0.15 0.05 c\n' };
    const dataset = await open({ features: 's/wav.scp', segments: 's/segments', labels: 'r.ctm' }, contents);
    expect(await labelsOf(dataset)).toEqual({ early: [...'aaaabb'], late: [...'bbbbcccc'] });
  });
});
