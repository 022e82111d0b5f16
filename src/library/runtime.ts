// What `import … from 'nerv-studio/runtime'` gives in Node, where size is no concern: any model, and every codec.
import { fileURLToPath } from 'node:url';
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { importModel } from '../exchange/models.ts';
import { openSound } from '../formats/audio/sound.ts';
import { compileModel } from '../inference/compile.ts';
import type { Model } from '../inference/model.ts';
import { withNodeHost } from '../node/host.ts';
import { withSlashes } from '../node/specifiers.ts';
import type { FileSource, SpeechModel } from '../runtime/api.ts';
import { sourceOf, speechModel } from '../runtime/model.ts';
import { readModel } from './models.ts';

export async function loadModel(file: FileSource): Promise<SpeechModel> {
  const path = pathOf(file);
  const model = compileModel(await (path === undefined ? modelIn(file) : readModel(path)));
  return speechModel(model, {
    withSound: (audio, work) =>
      withNodeHost(1, async (host) => {
        const own = pathOf(audio);
        const source = await (own === undefined
          ? sourceOf(audio, 'The recording')
          : host.open(withSlashes(own)));
        return work(await openSound(source, model.frontEnd.audio.channel));
      }),
    microphone() {
      throw new UserError(
        'Node has no microphone. Push the samples of a recording program into a detector or transcriber.',
      );
    },
  });
}

function pathOf(file: FileSource): string | undefined {
  if (typeof file !== 'string' && !(file instanceof URL)) return undefined;
  if (/^file:/i.test(String(file))) return fileURLToPath(file);
  return file instanceof URL || /^(https?|data|blob):/i.test(file) ? undefined : file;
}

async function modelIn(file: FileSource): Promise<Model> {
  const source = await sourceOf(file, 'The model');
  return withNodeHost(1, async ({ scratch }) => {
    const host: FileHost = { open: async () => source, list: async (path) => [path], scratch };
    return (await importModel([source.name], host)).model;
  });
}
