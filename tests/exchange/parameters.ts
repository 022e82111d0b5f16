import { readStart } from '../../src/exchange/start.ts';

/** The values that a run would start from. */
export async function readParameters(files, host) {
  return (await readStart({ start: { files }, graph: { layers: [] } }, host)).parameters;
}
