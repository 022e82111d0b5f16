// A model with the runtime and a page that uses them, which any static server can serve.
import type { ByteSink } from '../base/bytes.ts';
import { writeZip } from '../formats/bundles/zip-writer.ts';
import { compileModel } from '../inference/compile.ts';
import type { Model } from '../inference/model.ts';
import { writeSafetensorsModel } from './safetensors-model.ts';

export async function writeWebExport(
  sink: ByteSink,
  model: Model,
  onProgress?: (share: number) => void,
): Promise<void> {
  compileModel(model);
  const { default: files } = await import('virtual:web-files');
  await writeZip(sink, async (add) => {
    for (const [name, text] of Object.entries(files))
      await add(name, (file) => file.write(new TextEncoder().encode(text)));
    await add('model.safetensors', (file) => writeSafetensorsModel(file, model, onProgress));
  });
}
