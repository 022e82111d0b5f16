// The last run, in IndexedDB. The keys hold the format's version, so that no release overwrites another's.
import { get, setMany } from 'idb-keyval';
import type { Model } from '../train/model.ts';
import type { RunRecord } from './run-record.ts';

const RECORD_KEY = 'nerv-studio/run/1';
const MODEL_KEY = 'nerv-studio/model/1';

/** In one transaction, so that the curves are always those of the model. */
export function saveRun(record: RunRecord, model: Model): Promise<void> {
  return setMany([
    [RECORD_KEY, record],
    [MODEL_KEY, model],
  ]);
}

export const loadRecord = (): Promise<RunRecord | undefined> => get(RECORD_KEY);
export const loadModel = (): Promise<Model | undefined> => get(MODEL_KEY);
