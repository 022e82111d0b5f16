import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { readExactly, viewOf } from '../byte-reader.ts';

/** What a sample of 1 becomes. */
export const FULL_SCALE = 32_768;
export const MIN_SAMPLE_RATE = 1000;
export const MAX_SAMPLE_RATE = 768_000;

type Decode = (view: DataView, at: number, littleEndian: boolean) => number;

/** Each decodes to the scale of 16-bit integers, which is the one that Kaldi computes in. */
const ENCODINGS = {
  '8-bit': { bytes: 1, decode: (view, at) => (view.getUint8(at) - 128) * 256 },
  '16-bit': { bytes: 2, decode: (view, at, little) => view.getInt16(at, little) },
  '24-bit': {
    bytes: 3,
    decode: (view, at, little) =>
      view.getInt16(little ? at + 1 : at, little) + view.getUint8(little ? at : at + 2) / 256,
  },
  '32-bit': { bytes: 4, decode: (view, at, little) => view.getInt32(at, little) / 65536 },
  '32-bit float': { bytes: 4, decode: (view, at, little) => view.getFloat32(at, little) * FULL_SCALE },
  '64-bit float': { bytes: 8, decode: (view, at, little) => view.getFloat64(at, little) * FULL_SCALE },
  'A-law': { bytes: 1, decode: (view, at) => fromALaw(view.getUint8(at)) },
  'µ-law': { bytes: 1, decode: (view, at) => fromMuLaw(view.getUint8(at)) },
} satisfies Record<string, { bytes: number; decode: Decode }>;

export type Encoding = keyof typeof ENCODINGS;

/** How a file lays out its samples. */
export interface SampleLayout {
  readonly sampleRate: number;
  readonly channels: number;
  readonly encoding: Encoding;
  readonly littleEndian: boolean;
  readonly offset: number;
}

export interface Recording extends SampleLayout {
  /** In each channel. */
  readonly samples: number;
  /** The one that is read, from 0. Without it they are averaged. */
  readonly channel?: number;
}

/** `preferred` is a front end's choice, which concerns only recordings with several channels. `channel` beats it. */
export function chosenChannel(
  source: ByteSource,
  { channels }: Pick<Recording, 'channels'>,
  preferred?: number | 'mean',
  channel?: number,
): number | undefined {
  channel ??= channels > 1 && preferred !== 'mean' ? preferred : undefined;
  if (channel === undefined || channel < channels) return channel;
  throw new UserError(
    `${source.name} has no channel ${channel}: it has ${channels}, counted from 0. Choose one that it has.`,
  );
}

export function isEncoding(name: string): name is Encoding {
  return Object.hasOwn(ENCODINGS, name);
}

/** Checks a header's claims against the file. With no `bytes`, the samples run to its end. */
export function checkedRecording(source: ByteSource, layout: SampleLayout, bytes?: number): Recording {
  const { channels, encoding, offset } = layout;
  checkRate(source, layout);
  const room = source.size - offset;
  if (!((bytes ?? 0) <= room)) {
    throw damagedAudio(source, `the header promises ${bytes} bytes of samples, but ${room} follow`);
  }
  return { ...layout, samples: Math.floor((bytes ?? room) / (channels * ENCODINGS[encoding].bytes)) };
}

export function checkRate(
  source: ByteSource,
  { sampleRate, channels }: Pick<SampleLayout, 'sampleRate' | 'channels'>,
): void {
  if (!(sampleRate >= MIN_SAMPLE_RATE && sampleRate <= MAX_SAMPLE_RATE && channels >= 1))
    throw damagedAudio(source, `the header gives ${channels} channels at ${sampleRate} Hz`);
}

export function damagedAudio(source: ByteSource, fault: string): UserError {
  return new UserError(`${source.name}: ${fault}. The file is cut short or damaged: copy or save it again.`);
}

export function unreadableAudio(source: ByteSource, coding: string): UserError {
  return new UserError(
    `${source.name}: the audio is stored as ${coding}, which is not read. ` +
      'Save it as FLAC or plain 16-bit WAV, for example with sox, ffmpeg or sph2pipe.',
  );
}

/** Samples beyond the range of 16 bits are clipped. */
export function toInt16(samples: Float32Array): Int16Array {
  const values = new Int16Array(samples.length);
  for (let i = 0; i < values.length; i++)
    values[i] = Math.max(-FULL_SCALE, Math.min(FULL_SCALE - 1, Math.floor(samples[i] + 0.5)));
  return values;
}

const BLOCK_BYTES = 1 << 22;

/** Samples `start` to `end` − 1. */
export async function readSamples(
  source: ByteSource,
  recording: Recording,
  start = 0,
  end = recording.samples,
): Promise<Float32Array> {
  const stride = recording.channels * ENCODINGS[recording.encoding].bytes;
  const block = Math.ceil(BLOCK_BYTES / stride);
  const samples = new Float32Array(end - start);
  for (let done = 0; done < samples.length; done += block) {
    const part = samples.subarray(done, done + block);
    const bytes = await readExactly(source, recording.offset + (start + done) * stride, part.length * stride);
    if (isNative(recording) && bytes.byteOffset % 2 === 0)
      part.set(new Int16Array(bytes.buffer, bytes.byteOffset, part.length));
    else mixDown(viewOf(bytes), recording, part);
  }
  return samples;
}

/** The usual layout, which a typed array converts several times quicker than a loop. */
function isNative({ channels, encoding, littleEndian }: Recording): boolean {
  return channels === 1 && encoding === '16-bit' && littleEndian;
}

function mixDown(view: DataView, recording: Recording, out: Float32Array): void {
  const { channels, channel, encoding, littleEndian } = recording;
  const { bytes, decode } = ENCODINGS[encoding];
  const count = channel === undefined ? channels : 1;
  for (let i = 0, at = (channel ?? 0) * bytes; i < out.length; i++, at += channels * bytes) {
    let sum = 0;
    for (let k = 0; k < count; k++) sum += decode(view, at + k * bytes, littleEndian);
    out[i] = sum / count;
  }
}

// The two companding laws of ITU-T G.711: a sign, three bits of exponent and four of mantissa.

function fromALaw(byte: number): number {
  const code = byte ^ 0x55;
  const exponent = (code >> 4) & 7;
  const step = ((code & 15) << 4) + 8;
  const size = exponent === 0 ? step : (step + 256) << (exponent - 1);
  return code & 0x80 ? size : -size;
}

function fromMuLaw(byte: number): number {
  const code = ~byte;
  const size = ((((code & 15) << 3) + 132) << ((code >> 4) & 7)) - 132;
  return code & 0x80 ? -size : size;
}
