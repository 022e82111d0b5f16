// What `import … from 'nerv-studio/runtime'` gives in a page or a worker.
import captureSource from 'virtual:capture-source';
import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { chosenChannel, FULL_SCALE, readSamples } from '../formats/audio/recording.ts';
import { isWav, readWavHeader } from '../formats/audio/wav.ts';
import type { CompiledModel } from '../inference/compiled.ts';
import { readCompiled } from '../inference/compiled-file.ts';
import type { FileSource, SpeechModel } from './api.ts';
import { microphonePieces } from './microphone.ts';
import { type Sound, sourceOf, speechModel } from './model.ts';

export type * from './api.ts';

const BLOCK_SAMPLES = 1 << 18;
/** At the default, waking the audio thread takes more of a core than a model does. */
const LATENCY_SECONDS = 0.1;

let captureUrl: string | undefined;

/** Opens a model that was exported for the web. In Node it may also be a run's folder, or any file that the studio opens. */
export async function loadModel(file: FileSource): Promise<SpeechModel> {
  const model = await readCompiled(await sourceOf(file, 'The model'));
  return speechModel(model, {
    withSound: async (audio, work) => work(await openSound(await sourceOf(audio, 'The recording'), model)),
    microphone(signal) {
      captureUrl ??= URL.createObjectURL(new Blob([captureSource], { type: 'text/javascript' }));
      return microphonePieces(signal, captureUrl, { latencyHint: LATENCY_SECONDS });
    },
  });
}

/** WAV is read here. The rest is left to the browser, which decodes a whole file at once, and only in a page. */
async function openSound(source: ByteSource, { frontEnd: { audio } }: CompiledModel): Promise<Sound> {
  const head = await source.read(0, 512);
  if (isWav(head)) {
    const header = await readWavHeader(source, head);
    const recording = { ...header, channel: chosenChannel(source, header, audio.channel) };
    return {
      sampleRate: recording.sampleRate,
      async *blocks() {
        for (let at = 0; at < recording.samples; at += BLOCK_SAMPLES)
          yield readSamples(source, recording, at, Math.min(recording.samples, at + BLOCK_SAMPLES));
      },
    };
  }
  if (typeof OfflineAudioContext === 'undefined')
    throw new UserError(
      `${source.name} is not WAV, and only a page can decode it. Do so there, and give the samples.`,
    );
  const sampleRate = Math.max(audio.sampleRate, 8000);
  const bytes = new Uint8Array(await source.read(0, source.size));
  const sound = await new OfflineAudioContext(1, 1, sampleRate).decodeAudioData(bytes.buffer).catch(() => {
    throw new UserError(`${source.name} is no recording that this browser can decode. Save it as WAV.`);
  });
  const all = Array.from({ length: sound.numberOfChannels }, (_, k) => sound.getChannelData(k));
  const chosen = chosenChannel(source, { channels: all.length }, audio.channel);
  const channels = chosen === undefined ? all : [all[chosen]];
  return {
    sampleRate,
    *blocks() {
      for (let at = 0; at < sound.length; at += BLOCK_SAMPLES) {
        const block = new Float32Array(Math.min(BLOCK_SAMPLES, sound.length - at));
        for (const channel of channels)
          for (let i = 0; i < block.length; i++) block[i] += (channel[at + i] * FULL_SCALE) / channels.length;
        yield block;
      }
    },
  };
}
