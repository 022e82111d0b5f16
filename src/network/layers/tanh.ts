import { stage } from '../../backends/stages.ts';
import { defineActivation } from '../activation.ts';

export const tanh = defineActivation({
  title: 'Tanh',
  help: 'y = tanh x',
  hints: { gain: 1, biasRange: [0, 0], isFlat: (y) => Math.abs(y) > 0.98 },
  apply: stage.tanh,
  slope: stage.tanhSlope,
});
