// Looks into the current run's model, for the figures on the layers and the pictures of the weights.
import type { LayerFigures, Probe } from '../analysis/probe.ts';
import type { WeightSummary } from '../analysis/weight-summary.ts';
import type { Backend, BackendChoice } from '../backends/backend.ts';
import { chooseBackend } from '../backends/choose.ts';
import type { Dataset } from '../data/types.ts';
import { type Model, shapeOf } from '../inference/model.ts';
import type { Project } from '../train/project.ts';
import type { DataService } from './data/service.ts';
import { browserCompute } from './host/compute.ts';
import type { RunService } from './runs/service.ts';

interface Request {
  readonly runId?: string;
  readonly project: Project;
  readonly backend: BackendChoice;
  readonly figures: boolean;
  readonly parameter?: string;
}

export interface Inspection {
  readonly figures?: ReadonlyMap<string, LayerFigures>;
  /** As it was asked for. `weights` is absent if the model has none of this id. */
  readonly parameter?: string;
  readonly weights?: WeightSummary;
  /** Why something that was asked for is missing. */
  readonly problem?: string;
  /** That the look took. Absent if it opened the probe, which says nothing of how long the next will take. */
  readonly milliseconds?: number;
}

/** It takes one look at a time. */
export class Inspector {
  readonly #data: DataService;
  readonly #runs: RunService;
  #open?: {
    readonly runId: string;
    readonly dataset: Dataset;
    readonly backend: Backend;
    readonly probe: Probe;
  };

  constructor(data: DataService, runs: RunService) {
    this.#data = data;
    this.#runs = runs;
  }

  /** A request for no figures frees the probe's copy of the network. */
  async look(request: Request): Promise<Inspection> {
    const { runId, figures, parameter, project } = request;
    const dataset = figures ? this.#data.opened(project) : undefined;
    if (this.#open?.runId !== runId || this.#open?.dataset !== dataset) this.#close();
    if (!figures && parameter === undefined) return {};
    if (runId === undefined) return { problem: 'Press Train to measure.' };

    const opening = figures && !this.#open;
    const started = performance.now();
    const model = await this.#runs.model(runId);
    const matrix = parameter === undefined ? undefined : model.parameters.get(parameter);
    const weights = matrix && (await import('../analysis/weight-summary.ts')).summariseWeights(matrix);
    const measured = figures ? await this.#measure({ ...request, runId }, model, dataset) : {};
    return {
      ...measured,
      parameter,
      weights,
      milliseconds: opening ? undefined : performance.now() - started,
    };
  }

  async #measure(request: Request & { runId: string }, model: Model, dataset?: Dataset): Promise<Inspection> {
    if (!dataset) return { problem: 'The data has not passed its check.' };
    if (JSON.stringify(shapeOf(dataset)) !== JSON.stringify(shapeOf(model)))
      return { problem: 'The model does not fit this data. Press Train.' };
    if (!this.#open) {
      const backend = await chooseBackend(request.backend, browserCompute);
      try {
        const { Probe } = await import('../analysis/probe.ts');
        const probe = await Probe.open({ ...request.project, graph: model.graph }, dataset, backend);
        this.#open = { runId: request.runId, dataset, backend, probe };
      } catch (error) {
        backend.dispose();
        throw error;
      }
    }
    return { figures: new Map(Object.entries(await this.#open.probe.measure(model.parameters))) };
  }

  #close(): void {
    this.#open?.probe.dispose();
    this.#open?.backend.dispose();
    this.#open = undefined;
  }
}
