// Turns lists of values, as they were typed, into the runs of a sweep.
import { UserError } from '../../base/errors.ts';
import type { Project } from '../../train/project.ts';
import { choicesOf, fromText, toText } from '../forms/fields.ts';
import { type Setting, settingsOf } from './settings.ts';

const MAX_RUNS = 200;

export interface Axis {
  readonly setting: Setting;
  readonly text: string;
}

export interface PlannedRun {
  /** Its values, such as "Learning rate 0.002, Seed 1". */
  readonly name: string;
  readonly project: Project;
}

/** The numbers and choices of training and of the layers. Every run of a sweep reads the same data. */
export function sweepable(project: Project): Setting[] {
  return settingsOf(project).filter(
    ({ key, field }) =>
      !/^(data|frontEnd|start)\./.test(key) &&
      (choicesOf(field) || ['number', 'integer'].includes(String(field.schema.type)) || field.schema.anyOf),
  );
}

/** Every combination, the last axis changing fastest. An axis with no values is left as the project has it. */
export function planSweep(project: Project, axes: readonly Axis[]): PlannedRun[] {
  let runs: PlannedRun[] = [{ name: '', project }];
  for (const axis of axes) {
    const { setting } = axis;
    const values = valuesOf(axis);
    if (values.length === 0) continue;
    if (runs.length * values.length > MAX_RUNS) {
      throw new UserError(`A sweep can have ${MAX_RUNS} runs at most. Give fewer values.`);
    }
    runs = runs.flatMap((run) =>
      values.map((value) => {
        const changed = setting.put(run.project, value);
        if (typeof changed === 'string')
          throw new UserError(`${setting.title} cannot be “${toText(value)}”. ${changed}`);
        return { name: `${run.name && `${run.name}, `}${setting.title} ${toText(value)}`, project: changed };
      }),
    );
  }
  return runs[0].name ? runs : [];
}

function valuesOf({ setting: { title, field }, text }: Axis): unknown[] {
  const words = text.split(/[\s,;]+/).filter(Boolean);
  // In "0,5" or "1,024 2,048" the commas are within numbers.
  const inNumber = /\d,\d/.test(text) && (/[\s;]/.test(text.trim()) || /(^|,)0,\d+$|,0\d/.test(text.trim()));
  if (inNumber) {
    throw new UserError(
      `${title}: a comma between digits is unclear. Write numbers as 0.5 and 1024, with spaces between them.`,
    );
  }
  return [...new Set(words.map((word) => fromText(field, word.toLowerCase())))];
}
