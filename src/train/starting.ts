import { UserError } from '../base/errors.ts';
import { parametersOf, type Network } from '../network/analyse.ts';
import type { Parameters } from '../network/initialise.ts';
import type { Project } from './project.ts';

const MOST_LISTED = 12;

/** The parameters of a network for which `given` has no values. Throws if one has values of the wrong shape. */
export function missingParameters(network: Network, given: Parameters, origin: string): string[] {
  return parametersOf(network).flatMap(({ id, rows, cols }) => {
    const matrix = given.get(id);
    if (!matrix) return id;
    if (matrix.rows === rows && matrix.cols === cols) return [];
    throw new UserError(
      `${origin}: "${id}" is ${matrix.rows} × ${matrix.cols}, but its layer needs ${rows} × ${cols}. ` +
        'Use parameters, data and a graph that belong together.',
    );
  });
}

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
  const more = missing.length > MOST_LISTED ? ` and ${missing.length - MOST_LISTED} more` : '';
  throw new UserError(
    `${origin}: no values for ${missing.slice(0, MOST_LISTED).join(', ')}${more}. Add the file that holds them, ` +
      'or agree to initialise them (start.initialiseMissing).',
  );
}
