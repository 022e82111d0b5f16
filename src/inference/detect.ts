// A keyword model applied to recordings.
import type { Backend } from '../backends/backend.ts';
import type { FileHost } from '../base/host.ts';
import type { Setting } from '../data/set-files.ts';
import { type Detection, Detector } from '../decoding/detector.ts';
import { DEFAULT_THRESHOLD } from './compiled.ts';
import { forward } from './forward.ts';
import { detectingModel } from './keywords.ts';
import type { Model } from './model.ts';

/** Visits the detections of each recording of the setting's test set, in order, a few at a time. */
export function detect(
  model: Model,
  setting: Setting,
  host: FileHost,
  backend: Backend,
  visit: (key: string, detections: Detection[]) => Promise<void> | void,
): Promise<void> {
  return forward(
    detectingModel(model),
    'scores',
    setting,
    host,
    backend,
    async (key, blocks, { frames, period }) => {
      const detector = new Detector(model.classes.names!, period, model.threshold ?? DEFAULT_THRESHOLD);
      for await (const block of blocks)
        await visit(key, detector.push(block, (block.first ?? 0) + block.rows === frames));
    },
  );
}
