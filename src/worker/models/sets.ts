// A project's sets as a trained model reads them.
import type { BackendChoice } from '../../backends/backend.ts';
import type { FileHost } from '../../base/host.ts';
import type { Watch } from '../../data/check/report.ts';
import type { SetName } from '../../data/config.ts';
import { READING_SETTINGS } from '../../data/importers/options.ts';
import type { Setting } from '../../data/set-files.ts';
import type { Model } from '../../inference/model.ts';
import type { Project } from '../../train/project.ts';

export interface Job {
  readonly project: Project;
  readonly backend: BackendChoice;
  /** The sets in which the check has found training data. */
  readonly overlapping?: readonly SetName[];
}

export interface JobInHand extends Job {
  readonly files: FileHost;
  readonly watch: Required<Watch>;
}

/** Features are made as the model says. How files are labelled is a matter of the data at hand. */
export function settingFor(model: Model, { project, watch }: JobInHand): Setting {
  const reading = READING_SETTINGS.map((setting) => [
    setting,
    project.frontEnd[setting] ?? model.frontEnd[setting],
  ]);
  const frontEnd = { ...model.frontEnd, ...Object.fromEntries(reading) };
  // The project's settings have passed its check, though one set alone may have no use for some.
  return { ...watch, data: project.data, frontEnd, record: frontEnd };
}
