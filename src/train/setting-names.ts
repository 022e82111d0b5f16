// Messages call a setting by its title in the page, as in “Length tolerance”. Elsewhere it has other names.
import { z } from 'zod';
import { projectSchema } from './project.ts';

/** Adds, after each title, the name that `nameOf` gives to the setting's path in the project. */
export function withSettingNames(message: string, nameOf: (path: string) => string): string {
  if (!message.includes('“')) return message;
  const paths = new Map(titlesIn(projectSchema, []));
  return message.replace(/“([^”]+)”/g, (whole, title: string) =>
    paths.has(title) ? `${whole} (${nameOf(paths.get(title)!)})` : whole,
  );
}

function titlesIn(schema: z.ZodType, path: string[]): [title: string, path: string][] {
  const { title, readOnly } = schema.meta() ?? {};
  if (readOnly) return [];
  const own: [string, string][] = title ? [[title, path.join('.')]] : [];
  if (schema instanceof z.ZodObject)
    return [
      ...own,
      ...Object.entries(schema.shape).flatMap(([key, field]) => titlesIn(field, [...path, key])),
    ];
  const isWrapper = schema instanceof z.ZodOptional || schema instanceof z.ZodPrefault;
  return isWrapper ? [...own, ...titlesIn(schema.unwrap() as z.ZodType, path)] : own;
}
