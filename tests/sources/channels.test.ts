import { describe, expect, test } from 'vitest';
import { sampleOf } from '../../src/data/files/sample.ts';
import { readFeatureConfig } from '../../src/data/importers/feature-config.ts';
import { describeModel, parseDescription, shapeOf } from '../../src/inference/model.ts';
import { defaultProject } from '../../src/train/presets.ts';
import { parseProject } from '../../src/train/project.ts';
import { examplesOf, findingOf, matricesOf, memoryHost, open, refusalOf } from '../data/support.ts';
import { sourceOf, stereoOf, toneOf } from './support.ts';

const [left, right] = [toneOf(300), toneOf(2000)];
const stereo = stereoOf(left, right);
const SPHERE =
  'channel_count -i 2\nsample_n_bytes -i 2\nsample_rate -i 8000\nsample_count -i 800\nend_head\n';
const FILES = {
  'left.wav': left,
  'right.wav': right,
  'c.wav': stereo,
  'c.sph': Buffer.concat([Buffer.from(`NIST_1A\n   1024\n${SPHERE}`.padEnd(1024)), stereo.subarray(44)]),
  'wav.scp': 'c c.wav\n',
};
const TWO_SIDES = 'c A 0 0.1 lo\nc B 0 0.1 hi\n';

/** The channel that a first frame was made from. */
async function sideOf(frame) {
  for (const side of ['left', 'right', 'c']) {
    const [[, [first]]] = await matricesOf(`${side}.wav`, memoryHost(FILES));
    if (String(first) === String(frame)) return side === 'c' ? 'mean' : side;
  }
}

/** For each utterance: its channel and its class. */
async function heard(roles, contents, frontEnd) {
  const dataset = await open(roles, { ...FILES, ...contents }, { frontEnd, check: { maxSkipped: 1 } });
  const found = {};
  for (const { key, input, targets } of await examplesOf(dataset.train))
    found[key] ??= `${await sideOf(input)} ${dataset.classes.names[targets[0]]}`;
  return { found, dataset };
}

describe('choosing a channel', () => {
  const labelled = { l: 'c x\n' };

  test.each([
    ['c.wav', undefined, 'mean', 'mean'],
    ['wav.scp', undefined, 'left', 0],
    ['wav.scp', { sampleRate: 8000 }, 'left', 0],
    ['wav.scp', { channel: 'mean' }, 'mean', 'mean'],
    ['c.wav', { channel: 1 }, 'right', 1],
  ])('%s with %j gives the %s, and the front end records that', async (features, audio, side, channel) => {
    const { found, dataset } = await heard({ features, labels: 'l' }, labelled, { audio });
    expect([found, dataset.frontEnd.audio.channel]).toEqual([{ c: `${side} x` }, channel]);
  });

  test.each([
    ['', 'left'],
    ['--channel=-1', 'left'],
    ['--channel=1', 'right'],
  ])('a Kaldi config with "%s" gives the %s', async (option, side) => {
    const config = await readFeatureConfig(await sampleOf(sourceOf(`--sample-frequency=8000\n${option}`)));
    expect((await heard({ features: 'c.wav', labels: 'l' }, labelled, config)).found).toEqual({
      c: `${side} x`,
    });
  });

  test('a mono recording gives its only channel, and any other must have the one asked for', async () => {
    const framesOf = (path) => matricesOf(path, memoryHost(FILES), {}, { audio: { channel: 2 } });
    expect(await sideOf((await framesOf('left.wav'))[0][1][0])).toBe('left');
    expect((await refusalOf(framesOf('c.wav'))).message).toMatch(/c.wav has no channel 2: it has 2/);
  });

  test('a released model or run goes on averaging, also over a wav.scp', async () => {
    const roles = { features: 'wav.scp', labels: 'l' };
    const project = { ...defaultProject(), frontEnd: { audio: { sampleRate: 8000 } } };
    const { dataset } = await heard(roles, labelled);
    const model = describeModel({ ...project, streams: shapeOf(dataset).streams, classes: dataset.classes });
    for (const { frontEnd } of [parseDescription(model, 'm'), parseProject({ ...project, version: 1 }, 'p')])
      expect((await heard(roles, labelled, frontEnd)).found).toEqual({ c: 'mean x' });
  });

  test("segments choose their own, and get that channel's labels", async () => {
    const segments = 'b c 0 -1 1\nx c 0 -1 2\na c 0 -1 0\n';
    const roles = { features: 'wav.scp', segments: 'segments', labels: 'l.ctm' };
    const { found, dataset } = await heard(roles, { segments, 'l.ctm': TWO_SIDES });
    expect(found).toEqual({ a: 'left lo', b: 'right hi' });
    expect(JSON.stringify(findingOf(dataset.report, 'unreadable'))).toMatch(/on channel 2, but c.wav has 2/);
  });

  test.each([
    [TWO_SIDES, { 'c-A': 'left lo', 'c-B': 'right hi' }],
    ['c 2 0 0.1 hi\nc 1 0 0.1 lo\n', { 'c-1': 'left lo', 'c-2': 'right hi' }],
    ['c 0 0 0.1 lo\nc 1 0 0.1 hi\n', { 'c-0': 'left lo', 'c-1': 'right hi' }],
    ['c B 0 0.1 hi\n', { c: 'right hi' }],
    ['c 1 0 0.1 lo\n', { c: 'mean lo' }],
  ])('the channels of the CTM %j', async (ctm, expected) => {
    expect((await heard({ features: 'c.wav', labels: 'l.ctm' }, { 'l.ctm': ctm })).found).toEqual(expected);
  });

  test.each([
    'c-A left.wav\nc-B right.wav\n',
    'c-A c.wav\nc-B c.wav\n',
    'c-A /kaldi/tools/sph2pipe -f wav -p -c 1 c.sph |\nc-B sph2pipe -f wav -p -c 2 "c.sph" |\n',
  ])('reco2file_and_channel relates a CTM to the wav.scp %j', async (list) => {
    const roles = { features: 'wav.scp', labels: 'l.ctm', 'reco2file-and-channel': 'r' };
    const { found } = await heard(roles, { 'wav.scp': list, 'l.ctm': TWO_SIDES, r: 'c-A c A\nc-B c B\n' });
    expect(found).toEqual({ 'c-A': 'left lo', 'c-B': 'right hi' });
  });

  test("sph2pipe's channel is taken, but any other option leaves it a command", async () => {
    const list = (options) => ({ ...labelled, 'wav.scp': `c sph2pipe -f wav ${options} c.sph |\n` });
    const roles = { features: 'wav.scp', labels: 'l' };
    expect((await heard(roles, list('-c 2'))).found).toEqual({ c: 'right x' });
    expect((await refusalOf(heard(roles, list('-t 0:1')))).message).toMatch(/never run/);
  });

  test.each(['c left.wav\n', 'c-A left.wav\nc-B right.wav\n'])(
    'labels on two channels that nothing relates to %j are refused',
    async (list) => {
      const reading = heard(
        { features: 'wav.scp', labels: 'l.ctm' },
        { 'wav.scp': list, 'l.ctm': TWO_SIDES },
      );
      expect((await refusalOf(reading)).message).toMatch(/"c" on channels A and B.*reco2file_and_channel/);
    },
  );
});
