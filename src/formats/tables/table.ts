import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { Matrix } from '../../base/matrix.ts';
import { type Columns, columnsOf, isComment, isNumber } from './columns.ts';
import { type EachRow, openCsv, type Row } from './csv.ts';

const LEADING_ROWS = 50;
const LEADING_CHARACTERS = 1 << 20;

/** A CSV or TSV file whose columns are known. */
export class Table {
  readonly columns: Columns;
  readonly #name: string;
  readonly #eachRow: EachRow;

  static async open(source: ByteSource): Promise<Table> {
    return new Table(source.name, await openCsv(source));
  }

  private constructor(name: string, eachRow: EachRow) {
    const leading: Row[] = [];
    let characters = 0;
    eachRow((row) => {
      characters += row.cells.join('').length;
      return leading.push(row) < LEADING_ROWS && (leading.length < 3 || characters < LEADING_CHARACTERS);
    });
    this.columns = columnsOf(name, leading);
    this.#name = name;
    this.#eachRow = eachRow;
  }

  /** The names of the columns of features, if they have any but numbers. */
  get featureNames(): string[] | undefined {
    const { header, others } = this.columns;
    const names = header && others.map((column) => header[column]);
    return names?.some(isNumber) || new Set(names).size < others.length ? undefined : names;
  }

  /** The cells of some columns, and the numbers in others. */
  read(textColumns: readonly (number | undefined)[], numberColumns: readonly number[] = []): TableValues {
    const texts = textColumns.map((column): string[] | undefined => (column === undefined ? undefined : []));
    const cols = numberColumns.length;
    const commas = new DecimalCommas();
    let data = new Float64Array(0);
    let rows = 0;
    this.#eachDataRow((row) => {
      textColumns.forEach((column, i) => texts[i]?.push(this.#cell(row, column!)));
      if (data.length < (rows + 1) * cols) data = grown(data, 2 * (rows + 1) * cols);
      for (let i = 0; i < cols; i++) data[rows * cols + i] = this.#number(row, numberColumns[i], commas);
      rows++;
    });
    commas.check();
    return { texts, numbers: { rows, cols, data: data.subarray(0, rows * cols) } };
  }

  #eachDataRow(visit: (row: Row) => void): void {
    const { skipped, width, header } = this.columns;
    let seen = 0;
    this.#eachRow((row) => {
      const { cells, line } = row;
      // Tables that were joined end to end repeat their header.
      const repeated = header?.every((cell, column) => cell === cells[column]) && !cells.every(isNumber);
      if (seen++ < skipped || isComment(cells[0]) || repeated) return true;
      if (cells.length > width) {
        throw new UserError(
          `${this.#name}, row ${line}: it has ${cells.length} cells, and others have ${width}.`,
        );
      }
      visit(row);
      return true;
    });
  }

  #place({ line }: Row, column: number): string {
    return `${this.#name}, row ${line}, column ${this.columns.header?.[column] ?? column + 1}`;
  }

  #cell(row: Row, column: number): string {
    if (row.cells[column]) return row.cells[column];
    throw new UserError(`${this.#place(row, column)}: the cell is empty. Fill it or remove the row.`);
  }

  #number(row: Row, column: number, commas: DecimalCommas): number {
    const cell = this.#cell(row, column);
    const value = Number(cell);
    if (!Number.isNaN(value) && !/^0[box]/i.test(cell)) {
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

interface TableValues {
  /** Nothing for a column that the table lacks. */
  readonly texts: (string[] | undefined)[];
  /** In double precision, which times need. */
  readonly numbers: Omit<Matrix, 'data'> & { readonly data: Float64Array };
}

function grown(data: Float64Array, length: number): Float64Array<ArrayBuffer> {
  const larger = new Float64Array(length);
  larger.set(data);
  return larger;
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
