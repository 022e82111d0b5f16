// The formats that a model can be written in.
import type { ByteSink } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { writeNnet1 } from '../formats/kaldi/nnet1-writer.ts';
import { ValueWriter } from '../formats/kaldi/value-writer.ts';
import { writeOnnx } from '../formats/onnx/write.ts';
import { writeTnet } from '../formats/tnet/write.ts';
import { compileModel, selfContainedFrontEnd, soundFrontEndOf } from '../inference/compile.ts';
import type { Model } from '../inference/model.ts';
import { NNET1, TNET } from './components.ts';
import { writeModel } from './nerv-model.ts';
import { onnxOf, waveformOnnxOf } from './onnx/model.ts';
import { writeSafetensorsModel } from './safetensors-model.ts';
import { chainOf } from './to-chain.ts';
import { writeWebExport } from './web.ts';

export interface ExportFormat {
  readonly name: string;
  readonly ending: string;
  readonly description: string;
  readonly lacks?: readonly ('front end' | 'priors')[];
  /** What the file cannot hold of this model, and its user must supply. */
  notes?(model: Model): string[];
  /** Throws a `UserError` that names a layer which the format lacks. */
  check?(model: Model): void;
  /** It throws as `check` does, and the sink must then be discarded. */
  write(sink: ByteSink, model: Model, onProgress?: (share: number) => void): Promise<void>;
}

export const EXPORT_FORMATS: readonly ExportFormat[] = [
  {
    name: 'NERV',
    ending: '.nerv',
    description: 'The whole model, as chunks that NERV reads',
    write: writeModel,
  },
  {
    name: 'Export for the web',
    ending: '.zip',
    description: 'The model, the runtime and a page that uses them, for any static server',
    check: (model) => void compileModel(model),
    write: writeWebExport,
  },
  {
    name: 'Kaldi nnet1',
    ending: '.nnet',
    description: 'For nnet-forward, with splicing and normalisation inside',
    ...nnet1({ binary: true }),
  },
  {
    name: 'Kaldi nnet1, text',
    ending: '.nnet.txt',
    description: 'The same as text, with no loss',
    ...nnet1({ binary: false }),
  },
  {
    name: 'TNet',
    ending: '.tnet',
    description: 'For TFeaCat, with the transform inside',
    lacks: ['front end', 'priors'],
    notes: chainNotes,
    check: (model) => void chainOf(model, TNET),
    write: async (sink, model, onProgress) => writeTnet(sink, chainOf(model, TNET), onProgress),
  },
  {
    name: 'ONNX, waveform',
    ending: '.waveform.onnx',
    description: 'With the front end inside: samples in, posteriors out',
    notes: (model) => [
      `Give it one channel at ${soundFrontEndOf(model).audio.sampleRate} Hz, as floats from −1 to 1.`,
    ],
    check: (model) => void selfContainedFrontEnd(model),
    write: async (sink, model, onProgress) => writeOnnx(sink, waveformOnnxOf(model), onProgress),
  },
  {
    name: 'ONNX',
    ending: '.onnx',
    description: 'An utterance’s frames in, posteriors and log-likelihoods out',
    notes: onnxNotes,
    write: async (sink, model, onProgress) => writeOnnx(sink, onnxOf(model), onProgress),
  },
  {
    name: 'Safetensors',
    ending: '.safetensors',
    description: 'The whole model, as tensors that PyTorch and others read',
    write: writeSafetensorsModel,
  },
  {
    name: 'Class frame counts',
    ending: '.counts',
    description: 'The priors alone, for Kaldi’s --class-frame-counts',
    lacks: ['front end'],
    write: writeCounts,
  },
];

/** The format that a file's name asks for. `endings` are those to suggest if it asks for none. */
export function formatFor(
  path: string,
  endings = EXPORT_FORMATS.map(({ ending }) => ending).join(' '),
): ExportFormat {
  const format = EXPORT_FORMATS.find(({ ending }) => path.toLowerCase().endsWith(ending));
  if (format) return format;
  throw new UserError(`The name ${path} does not say which format to write. End it in one of ${endings}`);
}

export function frontEndNotes({ frontEnd: { audio, htk, cmvn, deltas } }: Model): string[] {
  const steps = [
    audio && `${audio.features} at ${audio.sampleRate} Hz`,
    audio?.mean && `taking away the mean (${audio.mean.map((value) => value.toPrecision(6)).join(' ')})`,
    htk?.targetKind && `TARGETKIND ${htk.targetKind}`,
    cmvn !== 'none' && `${cmvn} normalisation`,
    deltas > 0 && `deltas of order ${deltas}`,
  ].filter(Boolean);
  return steps.length > 0
    ? [`The file does not make its features. Give it them after ${steps.join(', then ')}.`]
    : [];
}

function onnxNotes(model: Model): string[] {
  const takesSound = model.frontEnd.audio && model.frontEnd.cmvn === 'none' && model.streams.length === 1;
  return [...frontEndNotes(model), ...(takesSound ? ['A .waveform.onnx file makes them itself.'] : [])];
}

function nnet1({ binary }: { binary: boolean }): Pick<ExportFormat, 'lacks' | 'notes' | 'check' | 'write'> {
  return {
    lacks: ['front end', 'priors'],
    notes: chainNotes,
    check: (model) => void chainOf(model, NNET1),
    write: async (sink, model, onProgress) => writeNnet1(sink, chainOf(model, NNET1), binary, onProgress),
  };
}

function chainNotes(model: Model): string[] {
  const priors = model.classCounts
    ? ['The file holds no priors. For log-likelihoods, export them as .counts too.']
    : [];
  return [...frontEndNotes(model), ...priors];
}

async function writeCounts(sink: ByteSink, { classCounts }: Model): Promise<void> {
  if (!classCounts) throw new UserError('The model has no priors. They are counted when it is trained.');
  const out = new ValueWriter(false);
  out.vector(classCounts);
  await sink.write(out.take());
}
