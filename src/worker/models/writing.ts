// Files made from a model. Each goes to disk as it is made, so that memory holds none of it.
import type { Backend } from '../../backends/backend.ts';
import type { ByteSink } from '../../base/bytes.ts';
import type { SetName } from '../../data/config.ts';
import { asTestSet } from '../../data/dataset.ts';
import { pathMaker } from '../../data/files/paths.ts';
import { readClassCounts } from '../../data/kaldi/class-counts.ts';
import { EXPORT_FORMATS } from '../../exchange/export.ts';
import { writeZip } from '../../formats/bundles/zip-writer.ts';
import { encodeHtk } from '../../formats/htk/features.ts';
import { ArchiveWriter } from '../../formats/kaldi/archive-writer.ts';
import { forward, type OutputVisitor } from '../../inference/forward.ts';
import type { Model } from '../../inference/model.ts';
import { withBackend } from '../host/compute.ts';
import { sourceOf } from '../host/file-reads.ts';
import { fileToDownload } from '../host/scratch.ts';
import { RECIPE_ENDING, recipeOf } from './choices.ts';
import { type JobInHand, settingFor } from './sets.ts';

interface Pass {
  readonly set: SetName;
  /** `posterior`, `loglike`, `scores` or a layer's id. */
  readonly output: string;
  readonly as: 'binary' | 'text' | 'htk';
  /** For the log-likelihoods of a model that has no priors. */
  readonly classCounts?: File;
}

/** The model in the format with this ending, or its forward pass. */
export type Output = { readonly ending: string } | Pass;

export function writeOutput(model: Model, output: Output, job: JobInHand): Promise<Blob> {
  return fileToDownload((plain) => {
    const sink: ByteSink = {
      write(bytes) {
        job.watch.signal.throwIfAborted();
        return plain.write(bytes);
      },
    };
    if ('ending' in output) return writeModel(sink, model, output.ending, job);
    return withBackend(job.backend, (backend) => writePass(sink, model, output, job, backend));
  });
}

function writeModel(
  sink: ByteSink,
  model: Model,
  ending: string,
  { project, watch }: JobInHand,
): Promise<void> {
  const tell = (fraction: number): void => watch.onProgress({ task: 'Writing', fraction });
  if (ending !== RECIPE_ENDING)
    return EXPORT_FORMATS.find((format) => format.ending === ending)!.write(sink, model, tell);
  return writeZip(sink, async (add) => {
    for (const { name, write } of recipeOf(model, project).files)
      await add(name, (member) => write(member, tell));
  });
}

async function writePass(
  sink: ByteSink,
  model: Model,
  pass: Pass,
  job: JobInHand,
  backend: Backend,
): Promise<void> {
  const classCounts = pass.classCounts
    ? await readClassCounts(await sourceOf(pass.classCounts), model.classes)
    : model.classCounts;
  const setting = asTestSet(settingFor(model, job), pass.set);
  const visit = (visitor: OutputVisitor): Promise<void> =>
    forward({ ...model, classCounts }, pass.output, setting, job.files, backend, visitor);
  if (pass.as === 'htk') {
    const pathOf = pathMaker('.htk');
    return writeZip(sink, (add) =>
      visit((key, blocks, { period }) =>
        add(pathOf(key), async (file) => {
          for await (const block of blocks) await file.write(encodeHtk(block, period));
        }),
      ),
    );
  }
  const archive = new ArchiveWriter(sink, pass.as === 'binary');
  await visit((key, blocks) => archive.writeMatrix(key, blocks));
  await archive.flush();
}
