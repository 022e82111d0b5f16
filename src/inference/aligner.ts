// A recogniser lays transcripts along their recordings.
import type { Backend } from '../backends/backend.ts';
import { sum } from '../base/lists.ts';
import { firstNotFinite, joinedAll, type Matrix } from '../base/matrix.ts';
import { Random } from '../base/random.ts';
import type { DataProgress, Watch } from '../data/check/report.ts';
import type { Frames } from '../data/types.ts';
import { anchorsOf, ANY } from '../decoding/align/anchors.ts';
import { cepstraOf } from '../decoding/align/cepstra.ts';
import { type Acoustics, edgesOf, estimateAcoustics } from '../decoding/align/edges.ts';
import type { Anchored } from '../decoding/align/first-guess.ts';
import type { AlignedRecording, AlignedUtterance, Unaligned } from '../formats/alignments.ts';
import type { Speech, SpokenUtterance } from './speech.ts';
import { type Model, scoresNotFinite } from './model.ts';
import { modelFor } from './output.ts';
import { Session } from './session.ts';

/** The Gaussians are estimated from about this many frames, which is half an hour. */
const SAMPLE_FRAMES = 180_000;
/** What a word that cannot be spelt has for its one token: spoken noise, as Kaldi and MFA call it. */
const UNSPELT = 'spn';

type Prepared = Anchored & Pick<Frames, 'period' | 'firstCentre'>;

/**
 * Visits each recording that has an aligned utterance, and gives those utterances that could not be aligned.
 * It waits for `onProgress`, so that a worker can attend to its messages there.
 */
export async function align(
  model: Model,
  speech: Speech,
  backend: Backend,
  visit: (recording: AlignedRecording) => void | Promise<void>,
  { signal, onProgress }: Pick<Watch, 'signal'> & { onProgress?(progress: DataProgress): unknown } = {},
): Promise<Unaligned[]> {
  const tell = async (task: string, fraction: number): Promise<void> => {
    await onProgress?.({ task, fraction });
    signal?.throwIfAborted();
  };
  const session = new Session(modelFor(model, 'scores'), backend);
  const unaligned = [...speech.skipped];
  const all = speech.recordings.flatMap(({ utterances }) => utterances);
  try {
    const sample = new Map<SpokenUtterance, Prepared | string>();
    const wanted = Math.min(SAMPLE_FRAMES, speech.frames);
    let frames = 0;
    for (const number of new Random(0, 'alignment').permutation(all.length)) {
      if (frames >= SAMPLE_FRAMES) break;
      await tell('Finding the words', frames / wanted);
      const prepared = await prepare(all[number], model, session);
      sample.set(all[number], prepared);
      if (typeof prepared !== 'string') frames += prepared.features.rows;
    }
    const usable = [...sample.values()].filter((own) => typeof own !== 'string');
    const acoustics =
      usable.length > 0
        ? await estimateAcoustics(usable, (share) => tell('Learning the sounds', share))
        : undefined;

    let done = 0;
    for (const { utterances: spoken, ...recording } of speech.recordings) {
      const utterances: AlignedUtterance[] = [];
      for (const utterance of spoken) {
        await tell('Aligning', done++ / all.length);
        const prepared = sample.get(utterance) ?? (await prepare(utterance, model, session));
        if (typeof prepared === 'string') unaligned.push({ key: utterance.key, cause: prepared });
        else utterances.push(finish(utterance, prepared, acoustics!, model));
      }
      if (utterances.length > 0) await visit({ ...recording, utterances });
    }
  } finally {
    session.dispose();
  }
  return unaligned;
}

/** Or else why it cannot be aligned. */
async function prepare(
  utterance: SpokenUtterance,
  { frontEnd }: Model,
  session: Session,
): Promise<Prepared | string> {
  const { frames, stored, period, firstCentre } = await utterance.frames(session.reading.context);
  const scores = await scoresFor(frames, session);
  const transcript = utterance.words().map(utterance.spell);
  const anchors = anchorsOf(scores, session.stride, transcript);
  if (!anchors) {
    const tokens = sum(transcript.map((spellings) => spellings[0]?.length ?? 1));
    const seconds = (rows: number): string => `${(rows * session.stride * period).toFixed(2)} s`;
    return `Its text needs ${seconds(tokens)}, and its sound lasts ${seconds(scores.rows)}. Check that they belong together.`;
  }
  const spoken = anchors.words.map(({ spikes }) => ({ first: spikes[0].first, end: spikes.at(-1)!.end }));
  const features = cepstraOf(stored, frontEnd.audio?.features === 'fbank', spoken);
  return { ...anchors, features, period, firstCentre };
}

async function scoresFor(frames: Frames['frames'], session: Session): Promise<Matrix> {
  const parts: Matrix[] = [];
  for await (const { rows, cols, data } of session.apply(frames))
    parts.push({ rows, cols, data: data.slice() });
  const data = joinedAll(parts.map((part) => part.data));
  if (firstNotFinite(data) >= 0) throw scoresNotFinite();
  return { rows: sum(parts.map(({ rows }) => rows)), cols: parts[0].cols, data };
}

function finish(
  utterance: SpokenUtterance,
  prepared: Prepared,
  acoustics: Acoustics,
  { classes }: Model,
): AlignedUtterance {
  const { key, start, end, channel } = utterance;
  const { features, period, firstCentre } = prepared;
  // An edge lies halfway between the middles of two frames.
  const timeOf = (frame: number): number =>
    frame === 0
      ? start
      : frame === features.rows
        ? end
        : Math.round(1e6 * (start + firstCentre + (frame - 0.5) * period)) / 1e6;
  const names = utterance.words();
  const edges = edgesOf(prepared, acoustics);
  const words = edges.words.map(({ tokens: spans, fit }, i) => {
    const tokens = spans.map(({ token, first, end }) => ({
      name: token === ANY ? UNSPELT : classes.names![token],
      start: timeOf(first),
      end: timeOf(end),
    }));
    return { name: names[i], start: tokens[0].start, end: tokens.at(-1)!.end, fit, tokens };
  });
  return { key, start, end, channel, fit: edges.fit, words };
}
