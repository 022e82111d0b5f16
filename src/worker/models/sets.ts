// A project's sets as a trained model reads them.
import type { BackendChoice } from '../../backends/backend.ts';
import type { FileHost } from '../../base/host.ts';
import type { Watch } from '../../data/check/report.ts';
import type { DataFile, SetName } from '../../data/config.ts';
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
  const { labelFrom = model.frontEnd.labelFrom, tableRows = model.frontEnd.tableRows } = project.frontEnd;
  const { gapLabel = model.frontEnd.gapLabel } = project.frontEnd;
  return { ...watch, data: project.data, frontEnd: { ...model.frontEnd, labelFrom, tableRows, gapLabel } };
}

/** The files of the other sets stay as ignored ones, for lists may lead to them. */
export function asTestSet(setting: Setting, set: SetName): Setting {
  const files = setting.data.files.map((file): DataFile => {
    if (file.set === 'all') return file;
    return file.set === set ? { ...file, set: 'test' } : { ...file, role: 'ignored' };
  });
  return { ...setting, data: { ...setting.data, files } };
}
