import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { Matrix } from '../../base/matrix.ts';
import { withRoom } from '../../base/room.ts';
import { detached } from '../lines.ts';
import { type Columns, columnsOf, isComment, isNumber } from './columns.ts';
import { eachRow, type Row } from './csv.ts';

const LEADING_ROWS = 50;
const LEADING_CHARACTERS = 1 << 20;
const POWERS = Float64Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/** A CSV or TSV file whose columns are known. */
export class Table {
  readonly columns: Columns;
  readonly #source: ByteSource;

  /** Reads only its first rows. */
  static async open(source: ByteSource): Promise<Table> {
    return new Table(source, columnsOf(source.name, await leadingRows(source)));
  }

  private constructor(source: ByteSource, columns: Columns) {
    this.#source = source;
    this.columns = columns;
  }

  /** The names of the columns of features, if they have any but numbers. */
  get featureNames(): string[] | undefined {
    const { header, others } = this.columns;
    const names = header && others.map((column) => header[column]);
    return names?.some(isNumber) || new Set(names).size < others.length ? undefined : names;
  }

  /** The cells of some columns, and the numbers in others. */
  read(
    textColumns: readonly (number | undefined)[],
    numberColumns: readonly number[] = [],
  ): Promise<TableValues<Float32Array>> {
    return this.#read(textColumns, numberColumns, new Float32Array(0));
  }

  /** The same in double precision, which times need. */
  readTimes(
    textColumns: readonly (number | undefined)[],
    timeColumns: readonly number[],
  ): Promise<TableValues<Float64Array>> {
    return this.#read(textColumns, timeColumns, new Float64Array(0));
  }

  async #read<T extends Float32Array | Float64Array>(
    textColumns: readonly (number | undefined)[],
    numberColumns: readonly number[],
    data: T,
  ): Promise<TableValues<T>> {
    const texts = textColumns.map((column): string[] | undefined => (column === undefined ? undefined : []));
    const cols = numberColumns.length;
    const commas = new DecimalCommas();
    let [seen, rows] = [0, 0];
    await eachRow(this.#source, (row) => {
      if (seen++ < this.columns.skipped || !this.#holdsData(row)) return true;
      textColumns.forEach((column, i) => texts[i] && keep(texts[i], this.#cell(row, column!)));
      data = withRoom(data, (rows + 1) * cols);
      for (let i = 0; i < cols; i++) data[rows * cols + i] = this.#number(row, numberColumns[i], commas);
      rows++;
      return true;
    });
    commas.check();
    return { texts, numbers: { rows, cols, data: data.subarray(0, rows * cols) as T } };
  }

  #holdsData({ cells, line }: Row): boolean {
    const { width, header } = this.columns;
    // Tables that were joined end to end repeat their header.
    const repeated = header?.every((cell, column) => cell === cells[column]) && !cells.every(isNumber);
    if (isComment(cells[0]) || repeated) return false;
    if (cells.length <= width) return true;
    throw new UserError(
      `${this.#source.name}, row ${line}: it has ${cells.length} cells, and others have ${width}.`,
    );
  }

  #place({ line }: Row, column: number): string {
    return `${this.#source.name}, row ${line}, column ${this.columns.header?.[column] ?? column + 1}`;
  }

  #cell(row: Row, column: number): string {
    if (row.cells[column]) return row.cells[column];
    throw new UserError(`${this.#place(row, column)}: the cell is empty. Fill it or remove the row.`);
  }

  #number(row: Row, column: number, commas: DecimalCommas): number {
    const cell = this.#cell(row, column);
    const value = plainDecimal(cell) ?? (/^0[box]/i.test(cell) ? NaN : Number(cell));
    if (!Number.isNaN(value)) {
      commas.sawPoint ||= !Number.isInteger(value);
      return value;
    }
    if (!isNumber(cell)) {
      throw new UserError(
        `${this.#place(row, column)}: "${cell.slice(0, 40)}" is not a number. ` +
          'Mend the cell, or remove the column, or call it "key", "label" or "speaker".',
      );
    }
    if (cell.includes(',')) commas.saw(cell, () => this.#place(row, column));
    return Number(
      cell
        .replace(',', '.')
        .replace('−', '-')
        .replace(/inf(inity)?/i, 'Infinity'),
    );
  }
}

interface TableValues<T> {
  /** Nothing for a column that the table lacks. */
  readonly texts: (string[] | undefined)[];
  readonly numbers: Omit<Matrix, 'data'> & { readonly data: T };
}

async function leadingRows(source: ByteSource): Promise<Row[]> {
  const leading: Row[] = [];
  let characters = 0;
  await eachRow(source, (row) => {
    characters += row.cells.join('').length;
    return leading.push(row) < LEADING_ROWS && (leading.length < 3 || characters < LEADING_CHARACTERS);
  });
  return leading;
}

/** Keys and labels come in runs, which share one string. */
function keep(texts: string[], cell: string): void {
  const last = texts.at(-1);
  texts.push(cell === last ? last : detached(cell));
}

/** What `Number` gives for up to 15 digits with a sign and a point, in a third of its time. One division is exact. */
function plainDecimal(cell: string): number | undefined {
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
class DecimalCommas {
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
