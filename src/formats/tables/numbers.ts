// The numbers in a table's cells.
import { UserError } from '../../base/errors.ts';

const POWERS = Float64Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/** What `Number` gives for up to 15 digits with a sign and a point, in a third of its time. One division is exact. */
export function plainDecimal(cell: string): number | undefined {
  const negative = +(cell.charCodeAt(0) === 0x2d);
  let whole = 0;
  let digits = 0;
  let point = -1;
  for (let at = negative; at < cell.length; at++) {
    const digit = cell.charCodeAt(at) - 0x30;
    if (digit >>> 0 < 10) {
      whole = 10 * whole + digit;
      digits++;
    } else if (digit === -2 && point < 0) point = digits;
    else return undefined;
  }
  if (digits === 0 || digits >= POWERS.length) return undefined;
  return ((1 - 2 * negative) * whole) / POWERS[point < 0 ? 0 : digits - point];
}

/** A comma is a decimal mark if some number shows that it must be, and no number has a point. */
export class DecimalCommas {
  sawPoint = false;
  #first?: string;
  #proven = false;

  saw(cell: string, place: () => string): void {
    this.#first ??= `${place()}: the comma in "${cell}"`;
    this.#proven ||= !/^[-+−]?[1-9]\d{0,2},\d{3}$/.test(cell);
  }

  check(): void {
    if (this.#first === undefined || (this.#proven && !this.sawPoint)) return;
    throw new UserError(
      `${this.#first} could mark decimals or thousands. Save the table with decimal points and no grouping.`,
    );
  }
}
