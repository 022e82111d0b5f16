// The decoders of packets, whichever container those came in. Each library is loaded when it is first needed.

import type { OggVorbisDecoder } from '@wasm-audio-decoders/ogg-vorbis';
import type { ByteSource } from '../../../base/bytes.ts';
import type { UserError } from '../../../base/errors.ts';
import { viewOf } from '../../byte-reader.ts';
import { damagedAudio, FULL_SCALE } from '../recording.ts';
import type { Block, Compressed } from './container.ts';

export interface Codec extends Omit<Compressed, 'decode'> {
  /** Samples at the start that are the encoder's, and not the recording's. */
  readonly delay?: number;

  start(): Promise<Decoder>;
  /** Hears that the stream has been decoded to its end. */
  finish?(decoder: Decoder): void;
}

export type Decoder = (packets: Uint8Array[]) => Decoded | Promise<Decoded>;

interface Decoded {
  /** From −1 to 1. */
  readonly channelData: Float32Array[];
  readonly sampleRate: number;
  readonly errors: readonly unknown[];
}

export interface Packets {
  readonly packets: Uint8Array[];
  /** The samples from the start of the stream, its delay included, after which there is only padding. */
  readonly end?: number;
}

/** `least` is the number of samples that the file has promised. */
export async function* decodePackets(
  source: ByteSource,
  codec: Codec,
  batches: AsyncIterable<Packets>,
  least = codec.samples ?? 0,
): AsyncGenerator<Block, void> {
  const { delay = 0, sampleRate, bits } = codec;
  const decode = await codec.start();
  let done = 0;
  for await (const { packets, end = Infinity } of batches) {
    const decoded = await decode(packets);
    const length = decoded.channelData[0]?.length ?? 0;
    if (decoded.errors.length > 0) throw damagedAfter(source, Math.max(0, done - delay) / sampleRate);
    if (length > 0 && decoded.sampleRate !== sampleRate)
      throw damagedAudio(source, 'its sample rate changes');
    const [from, to] = [delay, end].map((edge) => Math.max(0, edge - done));
    yield decoded.channelData.map((channel) => rescaled(channel.subarray(from, to), bits));
    done += length;
  }
  codec.finish?.(decode);
  const [has, promised] = [Math.max(0, done - delay), least].map((samples) => samples / sampleRate);
  if (has < promised)
    throw damagedAudio(
      source,
      `the header promises ${seconds(promised)} of sound, but ${seconds(has)} follow`,
    );
}

function damagedAfter(source: ByteSource, time: number): UserError {
  return damagedAudio(source, `it cannot be decoded${time > 0 ? ` beyond ${seconds(time)}` : ''}`);
}

function seconds(time: number): string {
  return `${time.toFixed(2)} s`;
}

/** In place. Lossy codecs give just what a 16-bit WAV file made from them would hold. */
function rescaled(samples: Float32Array, bits?: number): Float32Array {
  const top = 2 ** ((bits ?? 16) - 1);
  // The FLAC library divides by the highest value.
  const [scale, step] = [bits ? top - 1 : top, FULL_SCALE / top];
  for (let i = 0; i < samples.length; i++)
    samples[i] = Math.max(-top, Math.min(top - 1, Math.floor(samples[i] * scale + 0.5))) * step;
  return samples;
}

/**
 * Starting a decoder takes as long as decoding a short utterance. The others must be started anew to forget a file, but
 * FLAC's remembers only the shape of its frames.
 */
let idleFlac: { readonly shape: string; readonly decoder: Decoder } | undefined;

/** `info` is the body of the STREAMINFO block. */
export function flacCodec(info: Uint8Array): Codec {
  const view = viewOf(info);
  const packed = view.getUint32(10);
  const shape = `${view.getUint32(0)} ${packed}`;
  return {
    encoding: 'FLAC',
    sampleRate: packed >>> 12,
    channels: ((packed >> 9) & 7) + 1,
    bits: ((packed >> 4) & 31) + 1,
    // A program that writes to a pipe leaves 0.
    samples: (packed & 15) * 2 ** 32 + view.getUint32(14) || undefined,
    async start() {
      const idle = idleFlac;
      idleFlac = undefined;
      if (idle?.shape === shape) return idle.decoder;
      const decoder = new (await import('@wasm-audio-decoders/flac')).FLACDecoder();
      await decoder.ready;
      return (frames) => decoder.decodeFrames(frames);
    },
    finish: (decoder) => (idleFlac = { shape, decoder }),
  };
}

/** `head` is the packet OpusHead. Opus always counts samples at 48 kHz. */
export function opusCodec(head: Uint8Array): Codec {
  const view = viewOf(head);
  const channels = head[9];
  const gain = 10 ** (view.getInt16(16, true) / (20 * 256));
  const mapping = head[18] > 0 && {
    streamCount: head[19],
    coupledStreamCount: head[20],
    channelMappingTable: [...head.subarray(21, 21 + channels)],
  };
  return {
    encoding: 'Opus',
    sampleRate: 48_000,
    channels,
    delay: view.getUint16(10, true),
    async start() {
      const decoder = new (await import('opus-decoder')).OpusDecoder({ channels, ...mapping });
      await decoder.ready;
      return (packets) => {
        const decoded = decoder.decodeFrames(packets);
        if (gain === 1) return decoded;
        return { ...decoded, channelData: decoded.channelData.map((own) => own.map((x) => x * gain)) };
      };
    },
  };
}

/** From the first and the third of its header packets. */
export function vorbisCodec(identity: Uint8Array, vorbisSetup: Uint8Array): Codec {
  type Pages = Parameters<OggVorbisDecoder['decodeOggPages']>[0];
  return {
    encoding: 'Vorbis',
    sampleRate: viewOf(identity).getUint32(12, true),
    channels: identity[11],
    async start() {
      const decoder = new (await import('@wasm-audio-decoders/ogg-vorbis')).OggVorbisDecoder();
      await decoder.ready;
      // The library takes packets only as the frames of pages.
      await decoder.decodeOggPages([{ data: identity, codecFrames: [] }] as unknown as Pages);
      return (packets) => {
        const codecFrames = packets.map((data) => ({ data, header: { vorbisSetup } }));
        return decoder.decodeOggPages([{ data: [], codecFrames }] as unknown as Pages);
      };
    },
  };
}

/** Its packets may be cut anywhere. The library itself drops the delay and padding that a LAME tag gives. */
export function mp3Codec(sampleRate: number, channels: number): Codec {
  return {
    encoding: 'MP3',
    sampleRate,
    channels,
    async start() {
      const decoder = new (await import('mpg123-decoder')).MPEGDecoder();
      await decoder.ready;
      return (packets) => {
        const decoded = decoder.decodeFrames(packets);
        return { ...decoded, channelData: decoded.channelData.slice(0, channels) };
      };
    },
  };
}
