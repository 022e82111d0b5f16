import { stage } from '../../backends/stages.ts';
import { defineActivation } from '../activation.ts';

export const log = defineActivation({
  title: 'Log',
  help: 'y = ln x, and no less than −87.3.',
  apply: stage.log,
  slope: (_, x) => stage.logSlope(x),
});
