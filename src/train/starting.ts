import { UserError } from '../base/errors.ts';
import { firstFew } from '../base/units.ts';
import type { Classes } from '../data/types.ts';
import { missingParameters } from '../inference/model.ts';
import { type Network, parametersOf } from '../network/analyse.ts';
import type { Parameters } from '../network/initialise.ts';
import { followsClasses } from './needs.ts';
import type { Project } from './project.ts';

const MOST_LISTED = 12;

/** A project that names parameter files starts from random values only where the user has agreed to that. */
export function checkStart(
  network: Network,
  { files, initialiseMissing }: Project['start'],
  given?: Parameters,
): void {
  if (!given && files.length === 0) return;
  const origin = files.join(', ') || 'The starting model';
  const missing = missingParameters(network, given ?? new Map(), origin);
  if (missing.length === 0 || initialiseMissing) return;
  throw new UserError(
    `${origin}: no values for ${firstFew(missing, MOST_LISTED)}. Add the file that holds them, ` +
      'or choose “Initialise missing parameters”.',
  );
}

/** The parameters of a model whose classes were `old`. A class that it had keeps its weights, and a new one starts at 0. */
export function withRenewedOutput(
  given: Parameters,
  network: Network,
  old: Classes,
  { names }: Classes,
): Parameters {
  if (!names || !old.names || String(names) === String(old.names)) return given;
  const places = new Map(old.names.map((name, place) => [name, place]));
  const renewed = new Map(given);
  for (const { id, rows, cols } of parametersOf(network.filter(followsClasses))) {
    const before = given.get(id);
    if (before?.cols !== old.count || before.rows !== rows) continue;
    const data = new Float32Array(rows * cols).map((_, at) => {
      const place = places.get(names[at % cols]);
      return place === undefined ? 0 : before.data[Math.floor(at / cols) * old.count + place];
    });
    renewed.set(id, { rows, cols, data });
  }
  return renewed;
}
