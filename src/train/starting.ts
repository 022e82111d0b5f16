import { UserError } from '../base/errors.ts';
import { missingParameters } from '../inference/model.ts';
import type { Network } from '../network/analyse.ts';
import type { Parameters } from '../network/initialise.ts';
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
  const more = missing.length > MOST_LISTED ? ` and ${missing.length - MOST_LISTED} more` : '';
  throw new UserError(
    `${origin}: no values for ${missing.slice(0, MOST_LISTED).join(', ')}${more}. Add the file that holds them, ` +
      'or choose “Initialise missing parameters”.',
  );
}
