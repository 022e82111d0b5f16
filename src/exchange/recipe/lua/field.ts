import { type Reading, STEPS_PER_ENTRY } from './reading.ts';
import { describeValue, isTrue, RecipeFault, Table, Unknown, type Value } from './values.ts';

/** A value that a setting is taken from, with the name and line for messages about it. */
export class Field {
  readonly name: string;
  readonly line: number;
  readonly #value: Value;

  constructor(name: string, value: Value, line: number) {
    this.name = name;
    this.#value = value;
    this.line = line;
  }

  get value(): Exclude<Value, Unknown> {
    const value = this.#value instanceof Table ? (this.#value.doubt ?? this.#value) : this.#value;
    if (!(value instanceof Unknown)) return value;
    throw new RecipeFault(
      value.line,
      `${this.name} depends on this line, whose result only a run would give: loops are not run, ` +
        'and few functions are known. Write the value out.',
    );
  }

  /** Undefined for `nil`. */
  get given(): Field | undefined {
    return this.value === undefined ? undefined : this;
  }

  called(name: string): Field {
    return new Field(name, this.#value, this.line);
  }

  fault(message: string): RecipeFault {
    return new RecipeFault(this.line, message);
  }

  mustBe(expected: string): RecipeFault {
    return this.fault(`${this.name} must be ${expected}, but it is ${describeValue(this.value)}.`);
  }

  flag(): boolean {
    return isTrue(this.value);
  }

  text(): string {
    if (typeof this.value === 'string' && this.value !== '') return this.value;
    throw this.mustBe('text');
  }

  number(): number {
    if (typeof this.value === 'number' && Number.isFinite(this.value)) return this.value;
    throw this.mustBe('a number');
  }

  whole(least: number, most: number): number {
    const { value } = this;
    if (typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most) return value;
    throw this.mustBe(`a whole number from ${least} to ${most}`);
  }

  instance<T>(kind: abstract new (...args: never[]) => T, expected: string): T {
    if (this.value instanceof kind) return this.value;
    throw this.mustBe(expected);
  }

  at(key: string | number): Field {
    const cell = this.#table().cells.get(key);
    const name = typeof key === 'number' ? `${this.name}[${key}]` : `${this.name}.${key}`;
    return new Field(name, cell?.value, cell?.line ?? this.line);
  }

  list(): Field[] {
    const length = new Field(this.name, this.#table().length(), this.line).number();
    return Array.from({ length }, (_, i) => this.at(i + 1));
  }

  /** The fields under keys that are text. A key that was written twice gets the fault that `repeated` words. */
  entries(repeated = (key: string): string => `${this.name} has "${key}" twice`): [string, Field][] {
    return [...this.#table().cells].flatMap(([key, { value, line, overrides }]) => {
      if (value === undefined) return [];
      const name = new Field(`A key of ${this.name}`, key, line).text();
      if (overrides === undefined) return [[name, this.at(name)]];
      throw new RecipeFault(line, `${repeated(name)}: see line ${overrides}, which Lua would drop.`);
    });
  }

  /** Says which keys have no effect, in case one is misspelt or is from a later NERV. */
  noteOthers(known: readonly string[], reading: Reading): void {
    reading.spend(this.line, STEPS_PER_ENTRY * this.#table().cells.size);
    for (const [key, { value, line }] of this.#table().cells) {
      if (value === undefined || known.some((name) => name === key)) continue;
      reading.note(
        line,
        `${this.name} has the key ${describeValue(key)}, which is not known and has no effect.`,
      );
    }
  }

  #table(): Table {
    return this.instance(Table, 'a table');
  }
}
