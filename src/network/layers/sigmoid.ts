import { stage } from '../../backends/stages.ts';
import { defineActivation } from '../activation.ts';

export const sigmoid = defineActivation({
  title: 'Sigmoid',
  help: 'y = 1 / (1 + exp(−x))',
  // Negative biases keep most units near 0, which spares the next layer a large common input.
  hints: { gain: 2, biasRange: [-4, 0], isFlat: (y) => Math.abs(y - 0.5) > 0.49 },
  apply: stage.sigmoid,
  slope: stage.sigmoidSlope,
});
