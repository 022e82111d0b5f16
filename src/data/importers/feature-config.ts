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
]);

/** Kaldi's options that have one value here. */
const FIXED = new Map<string, unknown>([
  ['energy-floor', 0],
  ['htk-compat', false],
  ['raw-energy', true],
  ['remove-dc-offset', true],
  ['round-to-power-of-two', true],
  ['subtract-mean', false],
  ['use-log-fbank', true],
  ['use-power', true],
]);

/** Recordings are always resampled, and never dithered. */
const IDLE = ['allow-downsample', 'allow-upsample', 'dither'];

export async function readFeatureConfig(file: InputFile): Promise<Pick<FrontEnd, 'audio' | 'htk'>> {
  const format = formatOf(file);
  if (format === 'kaldi-config') return { audio: await readAudioConfig(file) };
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

/** Only a file's name tells which of the two programs it is for. */
async function readAudioConfig(file: InputFile): Promise<AudioOptions> {
  const features = /fbank|filterbank/i.test(baseName(file.name)) ? 'fbank' : 'mfcc';
  let options = audioSchema.parse({ features, sampleRate: 16_000 });
  for await (const { name, value, place } of readKaldiOptions(file)) {
    if (IDLE.includes(name) || FIXED.get(name) === value) continue;
    const setting = KALDI_NAMES.get(name);
    const changed = setting && audioSchema.safeParse({ ...options, [setting]: value }).data;
    if (!changed) throw new UserError(`${place}: --${name}=${value} is not supported. Change or remove it.`);
    options = changed;
  }
  return options;
}
