import type { Backend } from '../backends/backend.ts';
import type { StepParams } from '../backends/ops.ts';
import type { Dataset } from '../data/types.ts';
import { Engine, EVALUATION } from '../engine/engine.ts';
import { readingOf } from '../engine/reading.ts';
import { shapeOf } from '../inference/model.ts';
import { resolveNetwork, type Network } from '../network/analyse.ts';
import type { Parameters } from '../network/initialise.ts';
import type { Project } from '../train/project.ts';
import { optimiserOf } from '../train/update-rule.ts';

/** The sample is the first batch of a shuffled buffer of this many frames, so that it spans many utterances. */
const SAMPLED_FRAMES = 8192;

export interface LayerFigures {
  /** In one training step. Absent if the device has no clock, or the layer is fused into another. */
  readonly seconds?: number;
  /** Of the layer's output. Absent for a criterion. */
  readonly mean?: number;
  readonly deviation?: number;
  /** For an activation, the share of its outputs at which it is flat. */
  readonly saturation?: number;
  /** The root mean square of the gradient at the output. Absent where no gradient passes. */
  readonly gradient?: number;
}

/**
 * Looks inside a network, on one fixed batch of training frames. It has its own copy of the network on the device,
 * so it cannot change a bit of a run, and it costs nothing once disposed of.
 */
export class Probe {
  readonly #network: Network;
  readonly #engine: Engine;
  readonly #params: StepParams;
  #seconds?: ReadonlyMap<string, number>;

  static async open(project: Project, dataset: Dataset, backend: Backend): Promise<Probe> {
    const { batchSize } = project.batching;
    const network = resolveNetwork(project.graph, shapeOf(dataset));
    const batching = {
      ...project.batching,
      bufferSize: SAMPLED_FRAMES,
      shuffleUtterances: true,
      shuffleFrames: true,
      dropLastBatch: false,
    };
    const buffer = dataset.train.buffer({ ...batching, ...readingOf(network, batching), seed: project.seed });
    const optimiser = optimiserOf(project.update, batchSize);
    const engine = await Engine.load(backend, network, buffer.capacity, optimiser, {
      traced: true,
    });
    const fills = buffer.fills(0);
    const fill = (await fills.next()).value!;
    engine.setFill(fill);
    await fills.return();
    return new Probe(network, engine, engine.stepOf(engine.batchesOf(fill)[0], EVALUATION));
  }

  private constructor(network: Network, engine: Engine, params: StepParams) {
    this.#network = network;
    this.#engine = engine;
    this.#params = params;
  }

  /** By the id of each plain layer. It takes about as long as a training step, and the first call some more. */
  async measure(parameters: Parameters): Promise<Record<string, LayerFigures>> {
    this.#engine.setParameters(parameters);
    const profile = this.#seconds ? undefined : await this.#engine.profile();
    const seconds = (this.#seconds ??= new Map(profile?.byLayer.map((entry) => [entry.name, entry.seconds])));
    const signals = await this.#engine.signals(this.#params);
    const figures = this.#network.map(({ layer: { id }, definition }): [string, LayerFigures] => {
      const { output, gradient } = signals.get(id) ?? {};
      const isFlat = definition.activation?.isFlat;
      const mean = output && average(output, (y) => y);
      return [
        id,
        {
          seconds: seconds.get(id),
          mean,
          deviation: output && Math.sqrt(average(output, (y) => (y - mean!) ** 2)),
          saturation: output && isFlat && average(output, (y) => Number(isFlat(y))),
          gradient: gradient && Math.sqrt(average(gradient, (e) => e * e)),
        },
      ];
    });
    return Object.fromEntries(figures);
  }

  dispose(): void {
    this.#engine.dispose();
  }
}

function average(values: Float32Array, term: (value: number) => number): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += term(values[i]);
  return total / values.length;
}
