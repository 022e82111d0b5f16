// A compressed recording is decoded once for all its features, and then read as a plain one.
import type { ByteSource } from '../../base/bytes.ts';
import type { Compressed } from '../../formats/audio/compressed/container.ts';
import { FULL_SCALE, readSamples, type Recording, toInt16 } from '../../formats/audio/recording.ts';
import { openSound } from '../../formats/audio/sound.ts';
import { bytesOf } from '../../formats/byte-reader.ts';
import { type Scratch, Spool } from '../files/scratch.ts';
import type { Sound } from '../types.ts';

const MONO = { channels: 1, encoding: '16-bit', littleEndian: true } as const;

export interface PlainAudio {
  readonly file: ByteSource;
  readonly recording: Recording;
}

/** It can be read until `scratch` is closed. */
export async function decoded(name: string, audio: Compressed, scratch: Scratch): Promise<PlainAudio> {
  const { sampleRate, channels, bits = 16 } = audio;
  const [Samples, scale] = bits > 16 ? [Float32Array, 1 / FULL_SCALE] : [Int16Array, 1];
  let samples = 0;
  async function* interleaved(): AsyncGenerator<Uint8Array, void> {
    for await (const block of audio.decode()) {
      const values = new Samples(block[0].length * channels);
      for (const [k, own] of block.entries())
        for (let i = 0; i < own.length; i++) values[i * channels + k] = own[i] * scale;
      samples += block[0].length;
      yield bytesOf(values);
    }
  }
  const file = await scratch.store(name, interleaved());
  const encoding = bits > 16 ? '32-bit float' : '16-bit';
  return { file, recording: { sampleRate, channels, encoding, littleEndian: true, offset: 0, samples } };
}

/** Gives samples `first` to `end` − 1, and holds nothing until it is called. */
export function decodingOf(
  file: ByteSource,
  channel: number | undefined,
  first: number,
  end: number,
): () => Promise<Sound> {
  return async () => {
    const { sampleRate, blocks } = await openSound(file, channel);
    const samples = new Float32Array(end - first);
    let at = -first;
    for await (const block of blocks()) {
      if (at + block.length > 0)
        samples.set(block.subarray(Math.max(0, -at), samples.length - at), Math.max(0, at));
      if ((at += block.length) >= samples.length) break;
    }
    return { samples, sampleRate };
  };
}

/** Utterances as 16-bit samples, end to end in scratch storage. */
export class SoundStore {
  readonly #scratch: Scratch;
  /** The first read ends a spool. */
  #open?: { readonly spool: Spool; finished?: Promise<ByteSource> };

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
  }

  async keep({ samples, sampleRate }: Sound): Promise<() => Promise<Sound>> {
    if (!this.#open || this.#open.finished) this.#open = { spool: new Spool(this.#scratch) };
    const layout = { ...MONO, sampleRate, offset: this.#open.spool.size, samples: samples.length };
    await this.#open.spool.write(bytesOf(toInt16(samples)));
    return readerOf(this.#open, layout);
  }

  close(): Promise<void> {
    return this.#scratch.close();
  }
}

/** Made apart from `keep`, for the index holds it, and a closure there could hold the samples too. */
function readerOf(
  open: { readonly spool: Spool; finished?: Promise<ByteSource> },
  recording: Recording,
): () => Promise<Sound> {
  return async () => ({
    samples: await readSamples(await (open.finished ??= open.spool.finish('decoded sound')), recording),
    sampleRate: recording.sampleRate,
  });
}
