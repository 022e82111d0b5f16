// Carries what was recognised, and what the user says about it, into the project.
import { type DataFile, type FrontEnd, withDataFiles } from '../../data/config.ts';
import type { Drop } from '../../data/drop/types.ts';
import { READING_SETTINGS } from '../../data/importers/options.ts';
import { type Change, type Choice, withChange } from '../../data/plan/plan.ts';
import { streamsOf } from '../../train/presets.ts';
import { parseProject, type Project } from '../../train/project.ts';
import type { Recognised } from '../../worker/data/intake.ts';
import { withStreams } from '../graph/model/streams.ts';
import { blankProject, useJob } from '../project/job.ts';
import { nameAfterDemo } from '../project/name.ts';
import { turnTo } from '../project/preset.ts';
import { useProject } from '../project/store.ts';
import { modelFrontEnd, withOrigin } from '../run/origin.ts';
import { changeKey, type FileChange, isOwnFeatures, useIntake } from './intake.ts';

export type ProjectChange = Partial<Omit<Project, 'frontEnd'> & { frontEnd: Partial<FrontEnd> }>;

/** `rest` is what else changes in the project with it. */
export function applyDrop({ drop, files }: Recognised, rest: ProjectChange): void {
  const { changes } = useIntake.getState();
  const changed = files.map((file) => ({ ...file, ...changes[changeKey(file)] }));
  setFiles(changed, { frontEnd: frontEndAfter(drop), ...rest });
  useIntake.setState({ drop, stale: false });
  // Labels or a model without features say too little.
  if (files.some(isOwnFeatures)) turnTo(drop.task ?? 'frames');
}

export function changeFile(index: number, change: FileChange): void {
  const { drop, changes } = useIntake.getState();
  if (drop) {
    const key = changeKey(drop.files[index]);
    useIntake.setState({ changes: { ...changes, [key]: { ...changes[key], ...change } } });
  }
  const { files } = useProject.getState().data;
  setFiles(files.with(index, { ...files[index], ...change }));
}

export function choose(question: string, { value, change }: Choice): void {
  if (change) changeSetting(change);
  else useIntake.setState(({ answers }) => ({ answers: { ...answers, [question]: value }, stale: true }));
}

export function changeSetting(change: Change): void {
  useProject.setState(parseProject(withChange(useProject.getState(), change), 'The project'), true);
}

/** That of the job which the user picked. A network or a setting that is their own stays as it is. */
export function returnToDemo(): void {
  const { picked } = useJob.getState();
  const { name, data, frontEnd, start } = blankProject(picked);
  nameAfterDemo(name);
  setFiles(data.files, { start });
  turnTo(picked);
  useProject.setState({ frontEnd: modelFrontEnd() ?? frontEnd });
}

function setFiles(files: DataFile[], rest: ProjectChange = {}): void {
  const project = { ...useProject.getState(), ...rest };
  const { start } = withOrigin(project as Project);
  const data = withDataFiles(project.data, files);
  // A graph that came with its parameters keeps the inputs that they fit.
  const graph = start.files.length > 0 ? project.graph : withStreams(project.graph, streamsOf(data));
  useProject.setState(parseProject({ ...project, data, graph }, 'The project'), true);
}

/** A setting follows the files only when their call for it changes, so that the user's own edit lasts. */
function frontEndAfter({ frontEnd: called, files }: Drop): Partial<FrontEnd> {
  const { drop: earlier } = useIntake.getState();
  const [before, model] = [earlier?.frontEnd ?? {}, modelFrontEnd()];
  // How one corpus is laid out says nothing of the next.
  const paths = new Set(files.map(({ path }) => path));
  const isReplaced =
    !model && earlier?.files.some(({ role, path }) => role === 'features' && !paths.has(path));
  const keys = Object.keys({ ...before, ...called }) as (keyof FrontEnd)[];
  const changed = keys.filter((key) => JSON.stringify(before[key]) !== JSON.stringify(called[key]));
  return {
    ...useProject.getState().frontEnd,
    ...Object.fromEntries(isReplaced ? READING_SETTINGS.map((setting) => [setting, undefined]) : []),
    ...Object.fromEntries(changed.map((key) => [key, called[key] ?? model?.[key]])),
  };
}
