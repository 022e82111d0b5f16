// The parsers and checks of flags that several commands share.
import { InvalidArgumentError } from 'commander';
import { UserError } from '../base/errors.ts';
import { MAX_WIDTH } from '../network/definition.ts';

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = /^\s*\d+\s*$/.test(text) ? Number(text) : NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function realNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = text.trim() ? Number(text) : NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(
      Number.isFinite(most) ? `Give a number from ${least} to ${most}.` : 'Give a number.',
    );
  };
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Refuses an option that was given, where it could have no effect. `reason` follows "has no effect". */
export function refuseIdle(flag: string, isIdle: unknown, reason: string): void {
  if (isIdle) throw new UserError(`${flag} has no effect ${reason}. Leave it out.`);
}

/** Parses widths such as `256,256` or `429-256-136`. */
export function widths(least: number): (text: string) => number[] {
  return (text) => {
    const parts = text.split(/[-,\s]+/).filter(Boolean);
    if (parts.length < least) throw new InvalidArgumentError(`Give ${least} or more widths.`);
    return parts.map(wholeNumber(1, MAX_WIDTH));
  };
}
