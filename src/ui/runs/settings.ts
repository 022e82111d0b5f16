// A project as a flat list of named settings, to compare runs by and to sweep over.
import type { z } from 'zod';
import type { Layer } from '../../network/graph.ts';
import { LAYERS } from '../../network/layers/index.ts';
import { type Project, projectSchema } from '../../train/project.ts';
import type { RunRecord } from '../../worker/runs/record.ts';
import { describeBackend } from '../backend/describe.ts';
import { applies, edit, type Field, fieldsIn, fieldsOf, toText, valueAt } from '../forms/fields.ts';
import { withSettings } from '../graph/model/blocks.ts';
import { graphOf, partNamed, partsOf } from '../graph/model/parts.ts';
import { describeMark } from '../run/describe.ts';

export interface Setting {
  /** Its place in the project, such as `update.learningRate` or `graph.affine0.width`. */
  readonly key: string;
  readonly title: string;
  readonly field: Field;
  readonly value: unknown;
  /** `project` with another value here, or why that is not allowed. */
  put(project: Project, value: unknown): Project | string;
}

interface Difference {
  readonly key: string;
  readonly title: string;
  /** A run's, or empty where it has no such setting. */
  readonly values: readonly string[];
}

/** These are no settings, or are told in other words. */
const LEFT_OUT = new Set(['version', 'name', 'graph.layers', 'data.files']);

/** Those that apply, the layers' options among them. */
export function settingsOf(project: Project): Setting[] {
  const own = leavesOf(project, fieldsOf(projectSchema)).map((path): Setting => ({
    key: path.map(({ key }) => key).join('.'),
    title: path.at(-1)!.title,
    field: path.at(-1)!,
    value: valueAt(project, path),
    put(base, value) {
      const result = edit(projectSchema, base, path, value);
      return result.refusal === undefined ? result.document : result.refusal;
    },
  }));
  return [...own.filter(({ key }) => !LEFT_OUT.has(key)), ...partsOf(project.graph).flatMap(optionsOf)];
}

/** All in which the runs are not alike. */
export function differences(runs: readonly RunRecord[]): Difference[] {
  const rows = new Map<string, { key: string; title: string; values: string[] }>();
  runs.forEach((run, column) => {
    for (const { key, title, value } of factsOf(run)) {
      if (!rows.has(key)) rows.set(key, { key, title, values: runs.map(() => '') });
      rows.get(key)!.values[column] = toText(value);
    }
  });
  return [...rows.values()].filter(({ values }) => new Set(values).size > 1);
}

function factsOf({
  project,
  from,
  marks,
  dataIdentity,
  backend,
}: RunRecord): Pick<Setting, 'key' | 'title' | 'value'>[] {
  return [
    { key: 'from', title: 'Went on from', value: from },
    { key: 'live', title: 'Live changes', value: marks.map(describeMark).join('; ') },
    { key: 'backend', title: 'Back end', value: backend && describeBackend(backend, project.compute) },
    { key: 'data', title: 'Data fingerprint', value: dataIdentity && `#${dataIdentity.toString(16)}` },
    ...partsOf(project.graph).map(({ id, type, inputs }) => ({
      key: `graph.${id}`,
      title: id,
      value: `${type}(${inputs.join(', ')})`,
    })),
    ...settingsOf(project),
  ];
}

function optionsOf({ id, type, options }: Layer): Setting[] {
  const schema = LAYERS[type].options as z.ZodType<Layer['options']>;
  return leavesOf(options, fieldsOf(schema)).map((path) => ({
    key: ['graph', id, ...path.map(({ key }) => key)].join('.'),
    title: `${id}: ${path.at(-1)!.title}`,
    field: path.at(-1)!,
    value: valueAt(options, path),
    put(base, value) {
      const parts = partsOf(base.graph);
      const result = edit(schema, partNamed(parts, id)!.options, path, value);
      if (result.refusal !== undefined) return result.refusal;
      return { ...base, graph: graphOf(withSettings(parts, id, result.document)) };
    },
  }));
}

function leavesOf(document: unknown, fields: readonly Field[], within: readonly Field[] = []): Field[][] {
  return fields
    .filter((field) => applies(document, within, fields, field))
    .flatMap((field) => {
      const path = [...within, field];
      const members = fieldsIn(document, path);
      return members ? leavesOf(document, members, path) : [path];
    });
}
