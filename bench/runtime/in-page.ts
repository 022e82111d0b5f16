// The entrants of main.ts, as a page runs them.
import * as ort from 'onnxruntime-web';
import { loadModel } from '../../src/runtime/browser.ts';

/** What ONNX is given for each piece: so many frames of this width, or so many samples. */
export interface Contest {
  readonly frames: number;
  readonly width: number;
  readonly samples: number;
}

type Hear = (seconds: number) => Promise<unknown>;

const model = await loadModel('model.safetensors');
const sound = await new OfflineAudioContext(1, 1, model.sampleRate).decodeAudioData(
  await (await fetch('speech.wav')).arrayBuffer(),
);
const speech = sound.getChannelData(0);

/** `take` gets the speech from the next piece's start on. */
function inPieces(take: (samples: Float32Array) => unknown): Hear {
  return async (seconds) => {
    for (let piece = 0; piece < 10 * seconds; piece++)
      await take(speech.subarray(((piece % 30) * model.sampleRate) / 10));
  };
}

async function onnx(
  file: string,
  feeds: (samples: Float32Array) => Record<string, ort.Tensor>,
): Promise<Hear> {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(file);
  return inPieces((samples) => session.run(feeds(samples), ['posterior']));
}

const ENTRANTS: Record<string, (contest: Contest) => Promise<Hear>> = {
  async runtime() {
    const stream = await model[model.task === 'keywords' ? 'detector' : 'transcriber'](model.sampleRate);
    return inPieces((samples) => stream.push(samples.subarray(0, model.sampleRate / 10)));
  },
  async microphone() {
    const closed = model.listen({ onDetection() {}, onTranscript() {} });
    return (seconds) => Promise.race([closed, new Promise((done) => setTimeout(done, 1000 * seconds))]);
  },
  samples: ({ samples: length }) =>
    onnx('samples.waveform.onnx', (samples) => ({ samples: new ort.Tensor(samples.slice(0, length)) })),
  features: ({ frames, width }) =>
    onnx('frames.onnx', (samples) => ({
      features: new ort.Tensor(samples.slice(0, frames * width), [frames, width]),
    })),
};

Object.assign(globalThis, {
  enter: async (name: string, contest: Contest) =>
    void Object.assign(globalThis, { hear: await ENTRANTS[name](contest) }),
});
