import { expose } from 'comlink';
import { browserCompute } from '../../src/worker/compute.ts';
import { runTrial, type Trial } from './trial.ts';

expose((trial: Trial) => runTrial(trial, browserCompute));
