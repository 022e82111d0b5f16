import { stage } from '../../backends/stages.ts';
import { defineActivation } from '../activation.ts';

export const relu = defineActivation({
  title: 'ReLU',
  help: 'y = max(x, 0)',
  hints: { gain: Math.SQRT2, biasRange: [0, 0], isFlat: (y) => y === 0 },
  apply: stage.relu,
  slope: stage.reluSlope,
});
