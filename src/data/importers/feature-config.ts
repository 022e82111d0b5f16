// Turns a toolkit's feature config into front-end settings.
import { UserError } from '../../base/errors.ts';
import { readKaldiOptions } from '../../formats/audio/kaldi-config.ts';
import { readHtkConfig } from '../../formats/htk/config.ts';
import { type AudioOptions, audioSchema } from '../audio/options.ts';
import type { FrontEnd } from '../config.ts';
import { formatOf, FORMATS } from '../files/format.ts';
import { baseName } from '../files/paths.ts';
import type { InputFile } from '../importer.ts';

const KALDI_NAMES = new Map<string, keyof AudioOptions>([
  ['sample-frequency', 'sampleRate'],
  ['frame-length', 'frameLength'],
  ['frame-shift', 'frameShift'],
  ['window-type', 'windowType'],
  ['preemphasis-coefficient', 'preemphasis'],
  ['snip-edges', 'snipEdges'],
  ['num-mel-bins', 'melBins'],
  ['low-freq', 'lowFreq'],
  ['high-freq', 'highFreq'],
  ['num-ceps', 'cepstra'],
  ['cepstral-lifter', 'lifter'],
  ['use-energy', 'useEnergy'],
  ['raw-energy', 'rawEnergy'],
  ['energy-floor', 'energyFloor'],
  ['remove-dc-offset', 'removeDcOffset'],
  ['htk-compat', 'htkCompat'],
  ['channel', 'channel'],
]);

/** Kaldi's options that have one value here. */
const FIXED = new Map<string, unknown>([
  ['blackman-coeff', 0.42],
  ['min-duration', 0],
  ['round-to-power-of-two', true],
  ['subtract-mean', false],
  ['use-log-fbank', true],
  ['use-power', true],
  ['vtln-warp', 1],
]);

/** These change no value: recordings are always resampled, and never dithered or warped. */
const IDLE = [
  'allow-downsample',
  'allow-upsample',
  'dither',
  'vtln-low',
  'vtln-high',
  'utt2spk',
  'debug-mel',
  'max-feature-vectors',
  'output-format',
  'print-args',
  'verbose',
  'write-utt2dur',
];
const FBANK_ONLY = ['use-log-fbank', 'use-power'];

/** `channel` serves where a Kaldi config names none. */
export async function readFeatureConfig(
  file: InputFile,
  channel: AudioOptions['channel'] = 0,
): Promise<Pick<FrontEnd, 'audio' | 'htk'>> {
  const format = formatOf(file);
  if (format === 'kaldi-config') return { audio: await readAudioConfig(file, channel) };
  if (format !== 'htk-config') {
    throw new UserError(
      `${file.name} is ${FORMATS[format]}, not an HTK config with a TARGETKIND or a file of Kaldi options.`,
    );
  }
  const { targetKind, windows, forCoding } = await readHtkConfig(file);
  if (forCoding) {
    throw new UserError(`${file.name} is for making features with HCopy. Give the config for reading them.`);
  }
  return { htk: { targetKind, deltaWindow: windows[0], accWindow: windows[1], thirdWindow: windows[2] } };
}

/** The programs share most options, so it is mostly a file's name that tells which one it is for. */
async function readAudioConfig(file: InputFile, channel: AudioOptions['channel']): Promise<AudioOptions> {
  const stem = baseName(file.name);
  const named = /fbank|filterbank/i.test(stem) ? 'fbank' : /mfcc/i.test(stem) ? 'mfcc' : undefined;
  const [other] = /plp|pitch|spectrogram/i.exec(stem) ?? [];
  if (other && !named)
    throw new UserError(
      `${file.name} is named for ${other} features, but only MFCC and filterbanks are made here. Give features that Kaldi has made.`,
    );
  let options = audioSchema.parse({ features: named, sampleRate: 16_000, channel });
  for await (const { name, value, place } of readKaldiOptions(file)) {
    if (!named && FBANK_ONLY.includes(name)) options = { ...options, features: 'fbank' };
    // With a channel of −1, Kaldi expects one and takes the first of several.
    if (IDLE.includes(name) || FIXED.get(name) === value || (name === 'channel' && value === -1)) continue;
    const setting = KALDI_NAMES.get(name);
    const changed = setting && audioSchema.safeParse({ ...options, [setting]: value }).data;
    if (!changed) throw new UserError(`${place}: --${name}=${value} is not supported. Change or remove it.`);
    options = changed;
  }
  return options;
}
