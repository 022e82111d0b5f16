// From the bytes of any recording to its samples. A codec is loaded when it is first needed.
import type { ByteSource } from '../../base/bytes.ts';
import { joinedAll } from '../../base/matrix.ts';
import type { Compressed } from './compressed/container.ts';
import { readAudioHeader } from './header.ts';
import { chosenChannel, readSamples, type Recording } from './recording.ts';

const BLOCK_SAMPLES = 1 << 20;

/** One channel of a recording, or the mean of all, on the scale of 16-bit integers. */
export interface SoundStream {
  readonly sampleRate: number;
  /** Its length, if the header has it. */
  readonly samples?: number;
  /** From the start, in pieces of any size. Damage is thrown when it is reached. */
  blocks(): AsyncGenerator<Float32Array, void>;
}

/** `channel` counts from 0, and concerns only a recording that has several. */
export async function openSound(source: ByteSource, channel?: number | 'mean'): Promise<SoundStream> {
  const header = await readAudioHeader(source);
  const chosen = chosenChannel(source, header, channel);
  const { sampleRate, samples } = header;
  return { sampleRate, samples, blocks: () => soundBlocks(source, header, chosen) };
}

/** A whole recording, held in memory. */
export async function readSound(
  source: ByteSource,
  channel?: number | 'mean',
): Promise<{ samples: Float32Array; sampleRate: number }> {
  const { sampleRate, blocks } = await openSound(source, channel);
  return { samples: await gathered(blocks()), sampleRate };
}

async function* soundBlocks(
  source: ByteSource,
  header: Recording | Compressed,
  channel?: number,
): AsyncGenerator<Float32Array, void> {
  if ('decode' in header) {
    for await (const block of header.decode()) yield channel === undefined ? meanOf(block) : block[channel];
    return;
  }
  for (let start = 0; start < header.samples; start += BLOCK_SAMPLES)
    yield readSamples(source, { ...header, channel }, start, Math.min(header.samples, start + BLOCK_SAMPLES));
}

/** `check` hears how many samples have come, and may throw. */
export async function gathered(
  blocks: AsyncIterable<Float32Array>,
  check?: (samples: number) => void,
): Promise<Float32Array> {
  const pieces: Float32Array[] = [];
  let length = 0;
  for await (const block of blocks) {
    length += block.length;
    check?.(length);
    pieces.push(block);
  }
  return pieces.length === 1 ? pieces[0] : joinedAll(pieces);
}

function meanOf(channels: readonly Float32Array[]): Float32Array {
  if (channels.length === 1) return channels[0];
  const mean = new Float32Array(channels[0].length);
  for (let i = 0; i < mean.length; i++) {
    let sum = 0;
    for (let k = 0; k < channels.length; k++) sum += channels[k][i];
    mean[i] = sum / channels.length;
  }
  return mean;
}
