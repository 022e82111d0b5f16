import { afterAll, beforeAll, describe } from 'vitest';
import { dataSchema } from '../../src/data/config.ts';
import { EXPORT_FORMATS } from '../../src/exchange/export.ts';
import { importModel } from '../../src/exchange/models.ts';
import { forward } from '../../src/inference/forward.ts';
import { filesOf, memoryHost } from '../data/support.ts';
import { BACKENDS, wasm } from '../support/backends.ts';
import { models } from './fixtures.ts';

/** The fixtures of features and of models, and `contents`. */
export const hostWith = (contents = {}) => memoryHost({ ...models, ...contents });

export const modelOf = async (paths, host = hostWith(), options = {}) =>
  (await importModel([paths].flat(), host, options)).model;

/** A model from the bytes or text of one file. */
export const reopen = (x) => modelOf('x', hostWith({ x }));

export async function exported(model, ending) {
  const parts = [];
  const { write } = EXPORT_FORMATS.find((format) => format.ending === ending);
  await write({ write: async (bytes) => void parts.push(bytes.slice()) }, model);
  return Buffer.concat(parts);
}

export const rowsOf = ({ rows, cols, data }) =>
  Array.from({ length: rows }, (_, row) => [...data.subarray(row * cols, (row + 1) * cols)]);

/** What `forward` gives, as `[key, rows]`. */
export async function outputsOf(
  backend,
  model,
  { output = 'posterior', host = hostWith(), frontEnd = model.frontEnd, ...roles } = {},
) {
  const files = filesOf({ features: 'feats.ark', ...roles }).map((file) => ({ ...file, set: 'test' }));
  const entries = [];
  await forward(
    model,
    output,
    { data: dataSchema.parse({ files }), frontEnd },
    host,
    backend,
    async (key, blocks) => {
      const rows = [];
      for await (const block of blocks) rows.push(...rowsOf(block));
      entries.push([key, rows]);
    },
  );
  return entries;
}

/** Gives the back end of the suite that it is called in. */
export function suiteBackend(create = () => wasm(1)) {
  let backend;
  beforeAll(async () => void (backend = await create()));
  afterAll(() => backend?.dispose());
  return () => backend;
}

export const onEachBackend = (suite) =>
  describe.each(BACKENDS)('on $name', ({ create }) => suite(suiteBackend(create)));
