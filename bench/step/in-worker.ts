import { expose } from 'comlink';
import { browserCompute } from '../../src/worker/host/compute.ts';
import { runTrial, type Trial } from './trial.ts';

expose((trial: Trial) => runTrial(trial, browserCompute));
