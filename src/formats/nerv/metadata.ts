import { z } from 'zod';
import { messageOf, UserError } from '../../base/errors.ts';
import { formatLua, parseLua, type LuaValue } from './lua.ts';

/** NERV refuses a whole file for one longer line. The line feed is not counted. */
export const MAX_METADATA_BYTES = 1023;

const metadataSchema = z.object(
  {
    id: z.string('it has no id, or one that is not a string'),
    type: z.string('it has no type, or one that is not a string'),
    info: z.custom<LuaValue>().optional(),
  },
  'it is not a table with an id and a type',
);
export type Metadata = z.infer<typeof metadataSchema>;

/** The bytes of a chunk's metadata line, to hold against `MAX_METADATA_BYTES` before writing. */
export function metadataLength(metadata: Metadata): number {
  return new TextEncoder().encode(formatMetadata(metadata)).length;
}

export function formatMetadata({ id, type, info }: Metadata): string {
  try {
    return formatLua({ id, type, info });
  } catch (error) {
    throw new UserError(`Chunk ${JSON.stringify(id)} cannot be written: ${messageOf(error)}.`);
  }
}

/** Throws an error that gives the cause but not the place. */
export function parseMetadata(line: Uint8Array): Metadata {
  const result = metadataSchema.safeParse(parseLua(line));
  if (!result.success) throw new UserError(result.error.issues[0].message);
  return result.data;
}
