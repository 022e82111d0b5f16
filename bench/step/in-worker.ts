import { expose } from 'comlink';
import { browserCompute } from '../../src/worker/host/compute.ts';
import { runTrial, type AnyTrial } from './trial.ts';

expose((trial: AnyTrial) => runTrial(trial, browserCompute));
