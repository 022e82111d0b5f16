import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { Matrix } from '../../base/matrix.ts';
import { withRoom } from '../../base/room.ts';
import { formatCount } from '../../base/units.ts';
import { detached } from '../lines.ts';
import { decodeText } from '../text.ts';
import { eachRow, type Row } from './csv.ts';
import { eachObject, isJsonLines } from './json-lines.ts';
import { isNumber, type Layout, layoutOf } from './layout.ts';
import { DecimalCommas, plainDecimal } from './numbers.ts';

/** A table's values are held whole: these are 1 GB of numbers, and 93 hours of frames. */
const LIMITS = { bytes: 2 ** 31, numbers: 2 ** 28, rows: 2 ** 25 };
const HEAD_BYTES = 4096;
const LEADING_ROWS = 50;
const LEADING_CHARACTERS = 1 << 20;

/** A CSV, TSV or JSON Lines file. */
export class Table {
  readonly layout: Layout;
  readonly #source: ByteSource;
  readonly #eachRow: typeof eachRow;

  /** Reads only its first rows. */
  static async open(source: ByteSource): Promise<Table> {
    if (source.size > LIMITS.bytes) throw tooLarge(source, '2 GB');
    const each = isJsonLines(decodeText(await source.read(0, HEAD_BYTES))) ? eachObject : eachRow;
    return new Table(source, each, layoutOf(source.name, await leadingRows(source, each)));
  }

  private constructor(source: ByteSource, each: typeof eachRow, layout: Layout) {
    this.#source = source;
    this.#eachRow = each;
    this.layout = layout;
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
    const mostRows = Math.min(LIMITS.rows, Math.floor(LIMITS.numbers / cols));
    const commas = new DecimalCommas();
    let [seen, rows] = [0, 0];
    await this.#eachRow(this.#source, (row) => {
      if (seen++ < this.layout.skipped || !this.#holdsData(row)) return true;
      if (rows === mostRows) throw tooLarge(this.#source, `${formatCount(mostRows)} rows of this width`);
      textColumns.forEach((column, i) => texts[i] && keep(texts[i], this.#cell(row, column!)));
      data = withRoom(data, (rows + 1) * cols);
      for (let i = 0; i < cols; i++) data[rows * cols + i] = this.#number(row, numberColumns[i], commas);
      rows++;
      return true;
    });
    commas.check();
    return { texts, numbers: { rows, cols, data: data.subarray(0, rows * cols) as T } };
  }

  #holdsData(row: Row): boolean {
    const { cells, line } = row;
    const { width, isData } = this.layout;
    if (!isData(row)) return false;
    if (cells.length <= width) return true;
    throw new UserError(
      `${this.#source.name}, row ${line}: it has ${cells.length} cells, and others have ${width}.`,
    );
  }

  #place({ line }: Row, column: number): string {
    return `${this.#source.name}, row ${line}, column ${this.layout.header?.[column] ?? column + 1}`;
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
          'Mend the cell, or give the column another use under “Columns”.',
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

function tooLarge({ name }: ByteSource, limit: string): UserError {
  return new UserError(`${name}: a text table may have ${limit} at most. Split it, or save it as .npy.`);
}

async function leadingRows(source: ByteSource, each: typeof eachRow): Promise<Row[]> {
  const leading: Row[] = [];
  let characters = 0;
  await each(source, (row) => {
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
