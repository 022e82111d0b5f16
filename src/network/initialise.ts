import { zeros, type Matrix } from '../base/matrix.ts';
import { Random } from '../base/random.ts';
import type { Network } from './analyse.ts';
import type { Moments } from './definition.ts';

/** Values by parameter id. */
export type Parameters = ReadonlyMap<string, Matrix>;

/**
 * Starting values: those `given`, and otherwise random weights, and normalisation from the streams' moments.
 * A parameter's values depend on the seed and its own id, so an edit elsewhere leaves them as they were.
 */
export function initialise(
  network: Network,
  streams: ReadonlyMap<string, Moments>,
  seed: number,
  given?: Parameters,
): Parameters {
  const values = new Map<string, Matrix>();
  const moments = new Map<string, Moments | undefined>();
  const activations = new Map(
    network.flatMap(({ layer, definition: { activation } }) =>
      activation ? [[layer.inputs[0], activation]] : [],
    ),
  );
  for (const { layer, definition, shape, parameters } of network) {
    const inputs = layer.inputs.map((id) => moments.get(id));
    const own = parameters.map((parameter) => {
      let matrix = values.get(parameter.id) ?? given?.get(parameter.id);
      if (!matrix) {
        matrix = zeros(parameter.rows, parameter.cols);
        const random = new Random(seed, `initialise ${parameter.id}`);
        parameter.initialise(matrix.data, {
          random,
          moments: inputs[0],
          activation: activations.get(layer.id),
        });
      }
      values.set(parameter.id, matrix);
      return matrix.data;
    });
    moments.set(layer.id, definition.moments?.({ ...shape, inputs, parameters: own, streams }));
  }
  return values;
}
