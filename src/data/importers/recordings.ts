import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { getOrInsert, groupBy } from '../../base/lists.ts';
import type { Matrix } from '../../base/matrix.ts';
import { readAudioHeader } from '../../formats/audio/header.ts';
import { chosenChannel, readSamples, type Recording } from '../../formats/audio/recording.ts';
import { readSegments, type Segment } from '../../formats/audio/segments.ts';
import type { TranscriptEntry } from '../../formats/transcripts/entry.ts';
import { FeatureExtractor } from '../audio/extractor.ts';
import { inPieces } from '../audio/live.ts';
import type { ResolvedAudio } from '../audio/options.ts';
import { Resampler } from '../audio/resampler.ts';
import { formatOf } from '../files/format.ts';
import { keyOf } from '../files/paths.ts';
import type { Intake, StreamedMatrix } from '../importer.ts';
import type { Sound } from '../types.ts';
import { namedChannels } from './channels.ts';
import { decoded, decodingOf, type PlainAudio } from './decoded.ts';
import type { FeatureFile } from './feature-files.ts';
import type { Origin, Part } from './origins.ts';
import { addTranscript, type Cuts, cutsByLabels } from './transcripts.ts';

/** An utterance's sound may be asked for whole: this is 1 GB, or four and a half hours at 16 kHz. */
const MAX_SAMPLES = 2 ** 28;
/** Kaldi cuts a segment back if it ends no more than this many seconds after its recording. */
const MAX_OVERSHOOT = 0.5;
/** The features of a longer one are made piece by piece. */
const PIECE_SAMPLES = 2 ** 20;
/** To be played, an utterance is decoded again, unless it starts more than this many seconds into its file. */
const MOST_SKIPPED = 60;
/** A recording of up to this many seconds is one utterance, whatever pauses it has. */
const LONGEST_UNCUT = 15;
const KEPT_RESAMPLERS = 8;

type Cut = Segment & Pick<Part, 'transcript'>;

interface Audio extends PlainAudio {
  readonly name: string;
  /** The file that it has been decoded from, to storage that does not last. */
  readonly compressed?: ByteSource;
}

/** What all the recordings of a set have in common. */
interface Shared {
  readonly options: ResolvedAudio;
  readonly extractor: FeatureExtractor;
  /** By recording, if the set has a `segments` file. */
  readonly segments?: Map<string, Segment[]>;
  /** By the rate that they come from. */
  readonly resamplers: Map<number, Promise<Resampler>>;
}

/** Turns the recordings of one list or folder into features. */
export class Recordings {
  readonly #intake: Intake;
  readonly #shared: Shared;
  readonly #cuts?: Cuts;

  /** `names` are what labels call the recordings. */
  static async open(intake: Intake, names: readonly string[]): Promise<Recordings> {
    const shared = await intake.once(sharedOf);
    return new Recordings(intake, shared, shared.segments ? undefined : await cutsByLabels(intake, names));
  }

  private constructor(intake: Intake, shared: Shared, cuts?: Cuts) {
    [this.#intake, this.#shared, this.#cuts] = [intake, shared, cuts];
  }

  /**
   * Where the set has a `segments` file, only what it lists is used; without one, transcripts with times cut a recording.
   * A channel is chosen by a segment, or else by the list, the labels or the front end. Each channel that has labels of
   * its own is an utterance.
   */
  async add({ key, name, file, channel, transcripts }: FeatureFile): Promise<Omit<Origin, 'name'>> {
    const header = await readAudioHeader(file);
    const said = (await this.#cuts?.get(name)?.()) ?? transcripts ?? [];
    const segments = this.#shared.segments ? (this.#shared.segments.get(key) ?? []) : segmentsOf(key, said);
    if (segments?.length === 0) return { sampleRate: header.sampleRate, parts: [] };
    const scratch = this.#intake.scratch();
    try {
      const audio =
        'decode' in header
          ? { ...(await decoded(file.name, header, scratch)), compressed: file.source }
          : { file: file.source, recording: header };
      // A key that was made from a path has lost its spaces.
      const spaced = keyOf(name).endsWith(key) ? name.slice(-key.length) : key;
      const origin = await this.#add(key, { ...audio, name: spaced }, segments, channel);
      // Label files take the place of a manifest's own text.
      if (this.#intake.labelFiles === 0) {
        for (const part of origin.parts)
          for (const own of part.transcript ? [part.transcript] : said)
            await addTranscript(this.#intake, part.key, own);
      }
      return origin;
    } finally {
      await scratch.close();
    }
  }

  async #add(key: string, audio: Audio, segments?: Cut[], listed?: number): Promise<Omit<Origin, 'name'>> {
    const { file, recording } = audio;
    const { sampleRate, samples, channels } = recording;
    const named =
      channels > 1 && listed === undefined ? [...(await this.#intake.once(namedChannels))(key)] : [];
    const channel = named.length === 1 ? named[0][1] : listed;
    const parts: Part[] = [];
    if (segments) {
      for (const segment of segments) {
        const fault = segmentFault(segment, recording, file.name);
        if (fault) this.#intake.skip(segment.key, `${fault}. Mend the segments`);
        else parts.push(await this.#addSegment({ ...segment, channel: segment.channel ?? channel }, audio));
      }
    } else if (named.length > 1) {
      for (const [name, own] of named)
        parts.push(await this.#addPart({ key: `${key}-${name}`, channel: own }, audio, 0, samples));
    } else if (this.#intake.cutsAtPauses && samples > LONGEST_UNCUT * sampleRate) {
      const { cutIntoUtterances } = await import('../audio/pauses.ts');
      const own = {
        ...recording,
        channel: chosenChannel(file, recording, this.#shared.options.channel, channel),
      };
      const found = await cutIntoUtterances(samples, sampleRate, (first, end) =>
        readSamples(file, own, first, end),
      );
      // One with no speech still has its place among the rest.
      for (const [i, { start, end }] of (found.length > 0 ? found : [{ start: 0, end: 0 }]).entries())
        parts.push(await this.#addPart({ key: `${key} ${i + 1}`, channel }, audio, start, end));
    } else parts.push(await this.#addPart({ key, channel }, audio, 0, samples));
    return { sampleRate, parts };
  }

  async #addSegment(segment: Cut, audio: Audio): Promise<Part> {
    const { sampleRate, samples } = audio.recording;
    const [first, last] = [segment.start, segment.end].map((time) =>
      Math.min(samples, Math.round(time * sampleRate)),
    );
    const part = await this.#addPart(segment, audio, first, last);
    return { ...part, start: segment.start, end: last / sampleRate, transcript: segment.transcript };
  }

  async #addPart(
    { key, channel }: Pick<Part, 'key' | 'channel'>,
    { name, file, recording, compressed }: Audio,
    first: number,
    end: number,
  ): Promise<Part> {
    const { options, extractor } = this.#shared;
    const { sampleRate, frameLength, snipEdges } = options;
    if ((end - first) * Math.max(1, sampleRate / recording.sampleRate) > MAX_SAMPLES) {
      throw new UserError(
        `${file.name} has more than ${MAX_SAMPLES} samples. Cut it, or add a segments file.`,
      );
    }
    const chosen = chosenChannel(file, recording, options.channel, channel);
    const read = soundOf(file, { ...recording, channel: chosen }, first, end);
    const resampler = await this.#resamplerFrom(recording.sampleRate);
    const keeper =
      compressed && first > MOST_SKIPPED * recording.sampleRate ? this.#intake.sounds : undefined;
    let sound = compressed ? decodingOf(compressed, chosen, first, end) : read;
    let frames: Matrix | StreamedMatrix;
    if (end - first > PIECE_SAMPLES && !keeper)
      frames = this.#streamed({ file, recording: { ...recording, channel: chosen } }, first, end, resampler);
    else {
      const given = (await read()).samples;
      const samples = resampler?.apply(given) ?? given;
      frames = extractor.compute(samples);
      if (keeper) sound = await keeper.keep({ samples, sampleRate });
    }
    const firstCentre = snipEdges ? frameLength / 2000 : undefined;
    const [start, stop, recordingEnd] = [first, end, recording.samples].map(
      (at) => at / recording.sampleRate,
    );
    const place = { recording: name, recordingEnd, start, end: stop, channel };
    await this.#intake.addFeatures(key, frames, { period: extractor.period, firstCentre, sound, place });
    return { key, frames: frames.rows, channel };
  }

  #streamed(
    { file, recording }: PlainAudio,
    first: number,
    end: number,
    resampler?: Resampler,
  ): StreamedMatrix {
    const { options, extractor } = this.#shared;
    const [resample, compute] = [resampler?.stream(), inPieces(extractor, options)];
    async function* blocks(): AsyncGenerator<Matrix, void> {
      for (let from = first; from < end; from += PIECE_SAMPLES) {
        const last = from + PIECE_SAMPLES >= end;
        const samples = await readSamples(file, recording, from, last ? end : from + PIECE_SAMPLES);
        yield compute(resample?.(samples, last) ?? samples, last);
      }
    }
    const length = Math.ceil(((end - first) * options.sampleRate) / recording.sampleRate);
    return { rows: extractor.framesIn(length), cols: extractor.width, blocks: blocks() };
  }

  async #resamplerFrom(from: number): Promise<Resampler | undefined> {
    const { options, resamplers } = this.#shared;
    if (from === options.sampleRate) return undefined;
    if (resamplers.size > KEPT_RESAMPLERS) resamplers.clear();
    return getOrInsert(resamplers, from, () => Resampler.create(from, options.sampleRate));
  }
}

async function sharedOf({ frontEnd: { audio }, sideFiles }: Intake): Promise<Shared> {
  if (audio?.sampleRate === undefined) {
    throw new UserError(
      'These are recordings, but the model was trained on ready-made features and does not know how they ' +
        'were made. Give it features of the same kind.',
    );
  }
  const segments: Segment[] = [];
  for await (const file of sideFiles('segments')) {
    if (formatOf(file) === 'empty')
      throw new UserError(`${file.name} has no segments. Make it again, or remove it.`);
    for await (const segment of readSegments(file)) segments.push(segment);
  }
  const options = { ...audio, sampleRate: audio.sampleRate };
  return {
    options,
    extractor: await FeatureExtractor.create(options),
    segments: segments.length > 0 ? groupBy(segments, ({ recording }) => recording) : undefined,
    resamplers: new Map(),
  };
}

/** Nothing unless the transcripts have times. */
function segmentsOf(recording: string, transcripts: readonly TranscriptEntry[]): Cut[] | undefined {
  if (!transcripts.some(({ start }) => start !== undefined)) return undefined;
  return transcripts.map((transcript) => {
    const { start = 0, end = Infinity, channel } = transcript;
    // A key says where its utterance starts, in hundredths of a second, since sets may share a recording.
    const place = `-${String(Math.round(100 * start)).padStart(7, '0')}`;
    const key = transcript.key ?? recording + (start > 0 || transcripts.length > 1 ? place : '');
    return { key, recording, start, end, channel, transcript };
  });
}

function segmentFault(
  { start, end, channel = 0 }: Segment,
  recording: Recording,
  file: string,
): string | undefined {
  const seconds = recording.samples / recording.sampleRate;
  if (channel >= recording.channels)
    return `it is on channel ${channel}, but ${file} has ${recording.channels}, counted from 0`;
  const outside = start >= seconds || (end > seconds + MAX_OVERSHOOT && end < Infinity);
  return outside ? `it runs from ${start} to ${end} s, but ${file} lasts ${seconds} s` : undefined;
}

/** Made apart from `#addPart`, for the index keeps it, and a closure there could keep the samples too. */
function soundOf(file: ByteSource, recording: Recording, first: number, end: number): () => Promise<Sound> {
  return async () => ({
    samples: await readSamples(file, recording, first, end),
    sampleRate: recording.sampleRate,
  });
}
