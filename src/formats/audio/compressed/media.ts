// The sound in WebM, Matroska, MP4 and bare AAC files, as browsers and phones record them.
import type { InputAudioTrack } from 'mediabunny';
import type { ByteSource } from '../../../base/bytes.ts';
import { UserError } from '../../../base/errors.ts';
import { damagedAudio, unreadableAudio } from '../recording.ts';
import {
  type Codec,
  decodePackets,
  type Decoder,
  flacCodec,
  mp3Codec,
  opusCodec,
  type Packets,
  vorbisCodec,
} from './codecs.ts';
import type { Compressed } from './container.ts';

const BATCH_PACKETS = 64;
/** Seconds by which the sound may fall short of a container's own, rounded, figure. */
const SHORTFALL = 0.25;

export async function openMedia(source: ByteSource): Promise<Compressed> {
  const { ADTS, CustomSource, Input, MATROSKA, MP4, QTFF, WEBM } = await import('mediabunny');
  const input = new Input({
    formats: [WEBM, MATROSKA, MP4, QTFF, ADTS],
    source: new CustomSource({
      getSize: () => source.size,
      read: (start, end) => source.read(start, end - start),
      prefetchProfile: 'fileSystem',
    }),
  });
  const track = await input.getPrimaryAudioTrack();
  const config = await track?.getDecoderConfig();
  if (!track) throw damagedAudio(source, 'no track of sound is to be found in it');
  if (!config) throw unreadableAudio(source, String(await track.getInternalCodecId()));
  const own = codecOf(config);
  const codec = own ?? (await platformCodec(source, track, config));
  const [start, end] = [await track.getFirstTimestamp(), await track.getDurationFromMetadata()];
  // An MP4 file hides its encoder's delay before time 0.
  const delay = codec.delay ?? Math.max(0, Math.round(-start * codec.sampleRate));
  // The picture of a film may last longer than its sound.
  const isAlone = (await input.getTracks()).length === 1;
  const least = isAlone && end ? (end - Math.max(0, start) - SHORTFALL) * codec.sampleRate : 0;
  const batches = own ? packetsOf : samplesOf;
  return { ...codec, decode: () => decodePackets(source, { ...codec, delay }, batches(track), least) };
}

function codecOf({
  codec,
  description,
  sampleRate,
  numberOfChannels,
}: AudioDecoderConfig): Codec | undefined {
  if (codec === 'mp3') return mp3Codec(sampleRate, numberOfChannels);
  const header = description as Uint8Array;
  if (codec === 'opus') return opusCodec(header);
  if (codec === 'flac') return flacCodec(header.subarray(8));
  if (codec !== 'vorbis') return undefined;
  // Three packets, after the lengths of the first two. A length is a sum of bytes that goes on past each 255.
  let at = 1;
  const length = (): number => {
    let total = 0;
    do total += header[at];
    while (header[at++] === 255);
    return total;
  };
  const [identity, comments] = [length(), length()];
  return vorbisCodec(header.subarray(at, at + identity), header.subarray(at + identity + comments));
}

async function* packetsOf(track: InputAudioTrack): AsyncGenerator<Packets, void> {
  const { EncodedPacketSink } = await import('mediabunny');
  const packets: Uint8Array[] = [];
  for await (const { data } of new EncodedPacketSink(track).packets())
    if (packets.push(data) === BATCH_PACKETS) yield { packets: packets.splice(0) };
  if (packets.length > 0) yield { packets };
}

/** No library for AAC has a licence that suits, so it is left to a browser's WebCodecs. Its packets are `samplesOf`. */
async function platformCodec(
  source: ByteSource,
  track: InputAudioTrack,
  config: AudioDecoderConfig,
): Promise<Codec> {
  const encoding = (await track.getCodec())!.toUpperCase();
  if (!(await track.canDecode())) {
    throw new UserError(
      `${source.name}: the audio is stored as ${encoding}, and there is no decoder for that here. Use the page in ` +
        'a browser that has one, or convert the file to FLAC or WAV, for example with ffmpeg.',
    );
  }
  const { AudioSampleSink } = await import('mediabunny');
  // With HE-AAC, the header's rate and channels may be half of what comes out.
  const first =
    (await new AudioSampleSink(track).getSample(Math.max(0, await track.getFirstTimestamp()))) ?? undefined;
  const { sampleRate, numberOfChannels: channels } = first ?? config;
  first?.close();
  const decode: Decoder = (planes) => ({
    channelData: planes.map(({ buffer }) => new Float32Array(buffer)),
    sampleRate,
    errors: [],
  });
  return { encoding, sampleRate, channels, start: async () => decode };
}

/** Decoded already: a packet of floats for each channel. */
async function* samplesOf(track: InputAudioTrack): AsyncGenerator<Packets, void> {
  const { AudioSampleSink } = await import('mediabunny');
  for await (const sample of new AudioSampleSink(track).samples()) {
    const packets = Array.from({ length: sample.numberOfChannels }, (_, planeIndex) => {
      const plane = new Float32Array(sample.numberOfFrames);
      sample.copyTo(plane, { planeIndex, format: 'f32-planar' });
      return new Uint8Array(plane.buffer);
    });
    sample.close();
    yield { packets };
  }
}
