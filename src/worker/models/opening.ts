import type { FileHost } from '../../base/host.ts';
import { importModel, type ImportOptions } from '../../exchange/models.ts';
import { type GraphChoice, UnconfirmedGraph } from '../../exchange/recipe/model.ts';
import type { Proposal } from '../../exchange/recipe/propose.ts';
import type { Model } from '../../inference/model.ts';
import { fineTuningProject } from '../../train/fine-tuning.ts';
import type { Project } from '../../train/project.ts';

export type { GraphChoice, Proposal };

export interface OpenedModel {
  /** It has the model's own graph, and no data. */
  readonly project: Project;
  /** The graph to train, which has an output layer even if the model has none. */
  readonly graph: Project['graph'];
  readonly split?: Model['split'];
  readonly foreign: boolean;
  readonly untrainable: readonly string[];
}

export type Opening = OpenedModel | { readonly proposal: Proposal };

export async function openModel(
  paths: readonly string[],
  files: FileHost,
  options: ImportOptions,
): Promise<{ opening: Opening; model?: Model }> {
  try {
    const { model, foreign, untrainable } = await importModel(paths, files, options);
    const tuning = fineTuningProject(model, paths);
    const project = { ...tuning, graph: model.graph };
    return { opening: { project, graph: tuning.graph, split: model.split, foreign, untrainable }, model };
  } catch (error) {
    if (error instanceof UnconfirmedGraph) return { opening: { proposal: error.proposal } };
    throw error;
  }
}
