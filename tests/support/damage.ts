import fc from 'fast-check';
import { UserError } from '../../src/base/errors.ts';

/** The file cut short, with a few bytes changed (often near its start, where headers are), or both. */
export function damagedCopies(bytes) {
  const place = fc.oneof(fc.nat(Math.min(40, bytes.length - 1)), fc.nat(bytes.length - 1));
  const changes = fc.array(fc.tuple(place, fc.oneof(fc.constantFrom(0, 4, 10, 32, 127, 255), fc.nat(255))), {
    maxLength: 3,
  });
  return fc.tuple(fc.oneof(fc.constant(bytes.length), place), changes).map(([length, changed]) => {
    const copy = Buffer.from(bytes);
    for (const [at, value] of changed) copy[at] = value;
    return copy.subarray(0, length);
  });
}

export function expectClean(error) {
  if (!(error instanceof UserError)) throw error;
}
