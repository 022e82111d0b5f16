// Whether a run that is to be resumed is still the same run.
import { UserError } from '../base/errors.ts';
import type { Dataset } from '../data/types.ts';
import { updateCrc } from '../formats/crc.ts';
import type { Checkpoint } from './checkpoint.ts';
import type { Project } from './project.ts';

/** Refuses to go on with other settings or other data. */
export function checkSameRun(checkpoint: Checkpoint, project: Project, dataset: Dataset): void {
  const setting = firstChange(settingsOf(project), settingsOf(checkpoint.project));
  if (setting !== undefined) {
    throw new UserError(
      `The setting "${setting}" is not as it was in the run to be resumed. Put it back, or start a new run.`,
    );
  }
  const changed = changedData(checkpoint, dataset);
  if (changed !== undefined) {
    throw new UserError(
      `The data is not as it was in the run to be resumed: the ${changed} differ. ` +
        'Restore the files and the way that they are read, or start a new run.',
    );
  }
}

/** The first setting that `project` gives otherwise than a finished run had it. With no checkpoint, paths count. */
export function changeFrom(finished: Project, project: Project): string | undefined {
  const all = (one: Project): object => ({ ...settingsOf(one), data: one.data, start: one.start });
  // The stored front end has what the files settled, too.
  return (
    firstChange(all(project), all(finished)) ??
    firstChange(project.frontEnd, finished.frontEnd, 'frontEnd', true)
  );
}

/** A command that began a run in format 1 gives a project of today's when it is repeated, which would split anew. */
export function withSplitOf(earlier: Project, project: Project): Project {
  const { format1, seed } = earlier.data.validation;
  const { validation } = project.data;
  if (!format1 || validation.format1) return project;
  return { ...project, data: { ...project.data, validation: { ...validation, format1, seed } } };
}

/**
 * The name, the editor's notes and the kernels may change. So may paths and the limits of the check, as the
 * fingerprint covers those.
 */
function settingsOf(project: Project): object {
  const { name: _name, lineage: _lineage, places: _places, ...run } = project;
  const { frontEnd: _frontEnd, start: _start, data, compute, ...settings } = run;
  const { selection, validation } = data;
  return { ...settings, data: { selection, validation }, compute: { precision: compute.precision } };
}

/** Its path. If `isPartial`, whatever `now` leaves open is no change. */
function firstChange(now: unknown, before: unknown, path = '', isPartial = false): string | undefined {
  if (now === before || (isPartial && now === undefined)) return undefined;
  if (!now || !before || typeof now !== 'object' || typeof before !== 'object') return path;
  for (const key of Object.keys({ ...now, ...before })) {
    const change = firstChange(
      Reflect.get(now, key),
      Reflect.get(before, key),
      path ? `${path}.${key}` : key,
      isPartial,
    );
    if (change !== undefined) return change;
  }
  return undefined;
}

function changedData({ fingerprint }: Checkpoint, dataset: Dataset): string | undefined {
  if (typeof fingerprint !== 'number') return firstChange(dataset.fingerprint, fingerprint);
  // Format 1 kept only a checksum of the training set's moments and of each set's histogram.
  const facts = [
    dataset.streams.map(({ mean, variance }) => [...mean, ...variance]),
    dataset.report.sets.map((set) => set.histogram),
  ];
  const checksum = updateCrc(0, new TextEncoder().encode(JSON.stringify(facts)));
  return checksum === fingerprint ? undefined : 'features or labels';
}
