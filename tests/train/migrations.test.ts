import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { UserError } from '../../src/base/errors.ts';
import { parseVersioned } from '../../src/base/schema.ts';
import { parseProject } from '../../src/train/project.ts';
import { openEntry } from '../../src/ui/project/database.ts';

const stored = JSON.parse(
  readFileSync(new URL('../fixtures/run-v1-split/project.json', import.meta.url), 'utf8'),
);

it('a document takes only the steps from its own format on', () => {
  const schema = z.object({ version: z.literal(3), steps: z.string() });
  const migrations = ['a', 'b'].map((step) => (old) => ({ ...old, steps: old.steps + step }));
  const open = (version) => parseVersioned(schema, 3, { version, steps: '' }, 'It', migrations).steps;
  expect([1, 2, 3].map(open)).toEqual(['ab', 'b', '']);
  expect(() => open(4)).toThrow(/newer Nerv Studio \(format 4\)/);
  expect(() => open(0)).toThrow(/It: version/);
});

describe('a project of format 1', () => {
  it('keeps all its settings, and its seed becomes that of the split', () => {
    const project = parseProject(stored, 'It');
    expect(project).toMatchObject({ ...stored, version: 2 });
    expect(project.data.validation).toMatchObject({ seed: 7, format1: true });
    expect(parseProject(project, 'It')).toEqual(project);
    expect(openEntry({ version: 1, project: stored }).project).toEqual(project);
  });

  it('that names no files, as in a link, splits by today’s rule', () => {
    const { data } = parseProject({ version: 1, graph: stored.graph }, 'It');
    expect(data.validation).toMatchObject({ seed: 1, format1: false });
  });

  it('that is damaged gives a message', () => {
    const notGroup = fc.oneof(fc.constant(null), fc.string(), fc.integer(), fc.array(fc.jsonValue()));
    const property = fc.property(notGroup, (value) => {
      for (const data of [value, { ...stored.data, validation: value }])
        expect(() => parseProject({ ...stored, data }, 'It')).toThrow(UserError);
    });
    fc.assert(property, { seed: 1 });
  });
});
