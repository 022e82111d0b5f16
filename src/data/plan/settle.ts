// Decides how a project's files are read. Each decision narrows the next.
import { namesAudio } from '../../formats/endings.ts';
import type { DataConfig, DataFile, FrontEnd, SetName } from '../config.ts';
import type { InputFiles } from '../files/input-files.ts';
import { isLitter, isNoise } from '../files/paths.ts';
import { decideAudio } from './audio.ts';
import { decideColumns, decideRows } from './columns.ts';
import { refuseIdleSettings } from './idle-settings.ts';
import { decideLabels } from './labels.ts';
import { type DataPlan, isOpen } from './plan.ts';
import { Planner } from './planner.ts';
import { decideSpeakers } from './speakers.ts';
import { plannedTask, refuseSentences } from './task.ts';
import { decideFramePeriod, decideLabelRate, decideTier } from './times.ts';

export interface Subject {
  readonly data: DataConfig;
  readonly frontEnd: FrontEnd;
  /** The front end that the model in hand was trained with. */
  readonly record?: FrontEnd;
  /** The first decides for the others. */
  readonly sets: readonly SetName[];
  /** A run that is resumed is asked nothing: its checkpoint tells whether the data is as it was. */
  readonly resumed?: boolean;
  /** Whether labels are read too. */
  readonly labelled: boolean;
}

/** The plan, and the front end with all that a model needs to repeat it on other files. */
export async function settle(
  { data, frontEnd, record, sets, resumed = false, labelled }: Subject,
  inputs: InputFiles,
): Promise<{ plan: DataPlan; frontEnd: FrontEnd }> {
  const planner = new Planner(data, frontEnd, inputs, record);
  await planner.survey(sets);
  if (labelled) refuseSentences(planner);
  if (!resumed) await refuseIdleSettings(planner);
  const files = [...data.files, ...(await leftOver(planner))];
  if (labelled || !record) await decideColumns(planner, labelled);
  if (labelled && !planner.decisions.some(isOpen)) {
    if (await decideLabels(planner, files)) await decideSpeakers(planner, sets);
    await decideRows(planner);
    await decideTier(planner);
    await decideLabelRate(planner);
  }
  // How a model's ready-made features were made is not known, and the importer says so.
  if (frontEnd.audio || (sets[0] === 'train' && !record)) await decideAudio(planner, resumed);
  // Only filterbanks have a level.
  if (frontEnd.sliding === 'level' && planner.frontEnd.audio?.features !== 'fbank')
    planner.set(['sliding'], 'mean');
  await decideFramePeriod(planner);
  const decisions = planner.decisions.filter((decision) => !resumed || !isOpen(decision));
  const task = labelled ? await plannedTask(planner) : undefined;
  return { plan: { task, files, decisions, tables: planner.tablePlans }, frontEnd: planner.frontEnd };
}

/** The files in a folder of features that are not among them, and have no role of their own. Some may be noise. */
async function leftOver({ data, features, labels, inputs }: Planner): Promise<DataFile[]> {
  const known = new Set([...features, ...labels].flatMap(({ paths }) => paths));
  for (const { path, role } of data.files)
    for (const file of role === 'noise' ? await inputs.expand(path) : [path]) known.add(file);
  const rows: DataFile[] = [];
  for (const { row } of features) {
    const reason = `It lies in ${row.path}, which is given as features, but is not one of those.`;
    for (const path of await inputs.expand(row.path)) {
      if (known.has(path) || isLitter(path, row.path)) continue;
      const isHeard = row.set === 'train' && isNoise(path, row.path) && namesAudio(path);
      rows.push(
        isHeard ? { ...row, path, role: 'noise', set: 'all' } : { ...row, path, role: 'ignored', reason },
      );
    }
  }
  return rows;
}
