// Opens the files of a model, and tells their formats by their content.
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { sum } from '../base/lists.ts';
import { type Format, formatOf, FORMATS } from '../data/files/format.ts';
import type { InputFile } from '../data/importer.ts';
import { InputFiles } from '../data/files/input-files.ts';
import type { ChainFormat } from './chain-model.ts';

type OwnFormat = 'nerv' | 'safetensors';
export type ModelFile = InputFile & { readonly format: OwnFormat | ChainFormat | 'recipe' };
export type OnProgress = (share: number) => void;

/** Whether `importModel` takes files of this format. Kaldi's nnet2 models open with a transition model. */
export function isModelFormat(format: Format): format is OwnFormat | ChainFormat | 'transition-model' {
  return ['nerv', 'safetensors', 'tnet', 'nnet1', 'nnet2', 'transition-model'].includes(format);
}

export function isOwn({ format }: ModelFile): boolean {
  return format === 'nerv' || format === 'safetensors';
}

export async function withModelFiles<T>(
  paths: readonly string[],
  host: FileHost,
  onProgress: OnProgress | undefined,
  read: (files: ModelFile[], inputs: InputFiles) => Promise<T>,
): Promise<T> {
  const inputs = new InputFiles(host, []);
  try {
    const files: ModelFile[] = [];
    for (const path of paths) {
      const file = await inputs.open(path);
      files.push({ ...file, format: modelFormatOf(file) });
    }
    return await read(onProgress ? watched(files, onProgress) : files, inputs);
  } finally {
    await inputs.close();
  }
}

function modelFormatOf(file: InputFile): ModelFile['format'] {
  const format = formatOf(file);
  if (format === 'recipe' || isModelFormat(format)) return format === 'transition-model' ? 'nnet2' : format;
  throw new UserError(
    `${file.name} is ${FORMATS[format]}, which cannot be opened as a model. ` +
      'Give a .nerv or .safetensors file, or a network of TNet, nnet1 or nnet2.',
  );
}

/** Progress goes by the bytes read. */
function watched(files: readonly ModelFile[], onProgress: OnProgress): ModelFile[] {
  const total = sum(files.map(({ size }) => size));
  let done = 0;
  return files.map((file) => ({
    ...file,
    read: async (offset, length) => {
      const bytes = await file.read(offset, length);
      onProgress(Math.min(1, (done += bytes.length) / total));
      return bytes;
    },
  }));
}
