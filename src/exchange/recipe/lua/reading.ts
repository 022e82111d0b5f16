import { type Cell, RecipeFault, Table, Unknown, type Value } from './values.ts';

/** Syntax nodes visited. A recipe with no helper functions visits each of its nodes about once. */
const MAX_STEPS = 2_000_000;
/** What it costs to take one entry of a table as a setting, a port or a connection. */
export const STEPS_PER_ENTRY = 10;
/** Lua 5.1 itself refuses 200 levels. */
const MAX_DEPTH = 200;

/** A chain of local variables, innermost first. */
export interface Scope {
  readonly name: string;
  readonly cell: Cell;
  readonly outer?: Scope;
}

/**
 * The state of one walk over a recipe. No loop is run. Its body, like a branch whose condition is not known,
 * is read once, in doubt: whatever it sets is unknown afterwards, and so cannot become a setting unnoticed.
 */
export class Reading {
  readonly globals = new Table();
  readonly notes = new Set<string>();
  readonly #doubts: { readonly line: number; readonly written: Set<Cell> }[] = [];
  #steps = 0;
  #depth = 0;

  /** The lines of the loops and open conditions around the present statement, outermost first. */
  get doubts(): number[] {
    return this.#doubts.map(({ line }) => line);
  }

  get inDoubt(): boolean {
    return this.#doubts.length > 0;
  }

  note(line: number | undefined, text: string): void {
    this.notes.add(line === undefined ? text : `Line ${line}: ${text}`);
  }

  /** Counts work that is done for `line`. */
  spend(line: number, steps = 1): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) {
      throw new RecipeFault(line, 'the recipe computes too much to be read. Write its values out.');
    }
  }

  nested<T>(line: number, read: () => T): T {
    this.spend(line);
    if (++this.#depth > MAX_DEPTH) {
      throw new RecipeFault(line, `calls and tables are nested more than ${MAX_DEPTH} deep. Flatten them.`);
    }
    const result = read();
    this.#depth--;
    return result;
  }

  doubting<T>(line: number, read: () => T): T {
    const written = new Set<Cell>();
    this.#doubts.push({ line, written });
    const result = read();
    this.#doubts.pop();
    for (const cell of written) cell.value = new Unknown(cell.line);
    return result;
  }

  /** For what must happen exactly once. */
  requireCertain(line: number, what: string): void {
    if (!this.inDoubt) return;
    throw new RecipeFault(
      line,
      `${what} depends on the loop or condition of line ${this.doubts.at(-1)}, which is not run. Move it out.`,
    );
  }

  variable(name: string, scope: Scope | undefined, line: number): Cell {
    for (; scope; scope = scope.outer) {
      if (scope.name === name) return scope.cell;
      this.spend(line, 1 / 16);
    }
    return this.globals.cell(name, line);
  }

  write(cell: Cell, value: Value, line: number): void {
    Object.assign(cell, { value, line });
    this.#doubts.at(-1)?.written.add(cell);
  }

  writeInto(table: Table, key: Value, value: Value, line: number): void {
    if (key instanceof Unknown) table.doubt = new Unknown(line);
    else this.write(table.cell(key, line), value, line);
  }
}
